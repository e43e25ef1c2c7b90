package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hubbub/bot"
	"hubbub/conversation"
)

// An attachment's Ref is its kind, its place and its URL, with spaces between.
const (
	sharedFile  = "file"  // its URL needs no token
	pastedImage = "image" // the Connector has it
	linkedFile  = "link"  // in a channel's or a chat's library, which a bot cannot read
)

func (act *activity) files() (files []conversation.Attachment) {
	for _, a := range act.Attachments {
		add := func(kind, address string) {
			files = append(files, conversation.Attachment{Name: cmp.Or(a.Name, kind), Ref: kind + " " + act.thread().place() + " " + address})
		}
		var content struct{ DownloadURL string }
		switch {
		case a.ContentType == "application/vnd.microsoft.teams.file.download.info" && json.Unmarshal(a.Content, &content) == nil:
			add(sharedFile, content.DownloadURL)
		case strings.HasPrefix(a.ContentType, "image/"):
			add(pastedImage, a.ContentURL)
		case a.ContentType == "reference":
			add(linkedFile, "")
		}
	}
	return files
}

// Download fetches an attachment from OneDrive or the Connector, and from nowhere else.
func (a *Adapter) Download(ctx context.Context, file conversation.Attachment, limit int) ([]byte, error) {
	kind, rest, _ := strings.Cut(file.Ref, " ")
	placeID, address, _ := strings.Cut(rest, " ")
	if kind == linkedFile {
		return nil, &bot.Refused{Reason: fmt.Sprintf("Teams does not let me read %s here. Send it to me in a personal chat.", file.Name)}
	}
	p, _, err := a.place(ctx, placeID)
	if err != nil {
		return nil, err
	}
	elsewhere := &bot.Refused{Reason: fmt.Sprintf("%s is not kept by Teams or OneDrive, so I did not fetch it. Upload the file itself.", file.Name)}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !holdsFiles(req.URL, p.ServiceURL) || kind == pastedImage && !sameOrigin(req.URL, p.ServiceURL) {
		return nil, elsewhere
	}
	if kind == pastedImage {
		authorization, err := a.connector.authorization(ctx)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", authorization)
	}
	client := *a.client
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.Header.Del("Authorization"); len(via) > 5 || !holdsFiles(next.URL, p.ServiceURL) {
			return elsewhere
		}
		return nil
	}
	content, err := do(&client, req, limit)
	switch f := failureOf(err); {
	case errors.Is(err, errTooLong):
		return nil, &bot.Refused{Reason: fmt.Sprintf("%s is over the limit of %s.", file.Name, size(limit))}
	case f.status/100 == 4:
		return nil, &bot.Refused{Reason: fmt.Sprintf("Teams no longer lets me fetch %s. Send it again.", file.Name)}
	}
	return content, err
}

var oneDriveDomains = []string{".sharepoint.com", ".sharepoint.us", ".sharepoint-mil.us", ".sharepoint.cn"}

func holdsFiles(u *url.URL, serviceURL string) bool {
	return sameOrigin(u, serviceURL) || u.Scheme == "https" && slices.ContainsFunc(oneDriveDomains, func(domain string) bool {
		return strings.HasSuffix(strings.ToLower(u.Host), domain)
	})
}

func sameOrigin(u *url.URL, serviceURL string) bool {
	service, err := url.Parse(serviceURL)
	return err == nil && u.Scheme == service.Scheme && strings.EqualFold(u.Host, service.Host)
}
