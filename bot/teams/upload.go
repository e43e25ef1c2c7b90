package teams

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

// The adapter's own actions, which never reach the sink.
const (
	turnPage conversation.Action = "file_page"
	sendFile conversation.Action = "file_send"
)

const (
	maxUpload = 25 << 20
	pageBytes = 2500
	pageLines = 40
)

var errFileGone = &bot.Refused{Reason: "I no longer have that file."}

// Upload shows a picture. Teams lets a bot hand over other files only in a personal chat, and
// only with consent, so those are kept until somebody asks.
func (a *Adapter) Upload(ctx context.Context, key conversation.Key, file conversation.File) error {
	if len(file.Content) > maxUpload {
		return &bot.Refused{Reason: fmt.Sprintf("%s is over the %d MB that I send through Teams.", file.Name, maxUpload>>20)}
	}
	t, err := a.thread(key)
	if err != nil {
		return err
	}
	to, err := a.target(ctx, t)
	if err != nil {
		return err
	}
	messages, err := a.present(ctx, to, file)
	for i := 0; i < len(messages) && err == nil; i++ {
		_, err = a.send(ctx, to, messages[i], len(messages)-i)
	}
	return err
}

func (a *Adapter) present(ctx context.Context, to target, file conversation.File) (messages []message, err error) {
	if len(file.Content) == 0 {
		return []message{draw(conversation.Card{Text: file.Name + " is empty."}, nil).message()}, nil
	}
	if picture, whole := inline(file); whole {
		return []message{messageWith(picture)}, nil
	} else if picture.ContentURL != "" {
		messages = append(messages, messageWith(picture))
	}
	// A digest is the same on every try, and cannot be guessed without the file.
	ref := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", to.thread, file.Name, file.Content)))
	err = store.Update(ctx, a.store, func(tx *store.Tx) error {
		tx.Put(keptKey(ref), file)
		return nil
	})
	if to.Kind == personalChat {
		return append(messages, consentCard(file, ref)), err
	}
	return append(messages, draw(offer(file, ref, 0), nil).message()), err
}

func (a *Adapter) keptFile(ctx context.Context, ref string) (conversation.File, error) {
	file, found, err := load[conversation.File](ctx, a.store, keptKey(ref))
	if err == nil && !found {
		err = errFileGone
	}
	return file, err
}

// offer is a file's card outside a personal chat, with a page of it if it is text.
func offer(file conversation.File, ref string, page int) conversation.Card {
	card := conversation.Card{Title: conversation.Clip(file.Name, 150), Note: size(len(file.Content))}
	if utf8.Valid(file.Content) && !bytes.Contains(file.Content, []byte{0}) {
		all := pages(file.Content)
		page = min(max(page, 0), len(all)-1)
		card.Output = strings.TrimRight(string(all[page]), "\n")
		card.Note += fmt.Sprintf(", page %d of %d", page+1, len(all))
		if page > 0 {
			card.Buttons = append(card.Buttons, conversation.Button{Label: "Previous", Action: turnPage, Ref: ref + "." + strconv.Itoa(page-1)})
		}
		if page < len(all)-1 {
			card.Buttons = append(card.Buttons, conversation.Button{Label: "Next", Action: turnPage, Ref: ref + "." + strconv.Itoa(page+1)})
		}
	}
	card.Buttons = append(card.Buttons, conversation.Button{Label: "Send me the file", Action: sendFile, Ref: ref})
	return card
}

// pages cuts text at line ends where it can, and never inside a character.
func pages(text []byte) (all [][]byte) {
	for len(text) > 0 {
		end, lines := 0, 0
		for line := range bytes.Lines(text[:min(len(text), pageBytes+1)]) {
			if lines++; lines > pageLines || end+len(line) > pageBytes {
				break
			}
			end += len(line)
		}
		if end == 0 {
			for end = pageBytes; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

func size(n int) string {
	switch {
	case n < 1<<10:
		return fmt.Sprintf("%d bytes", n)
	case n < 1<<20:
		return fmt.Sprintf("%d KB", n>>10)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/(1<<20))
}

func (a *Adapter) turnPage(ctx context.Context, pageRef string) outcome {
	ref, number, _ := strings.Cut(pageRef, ".")
	file, err := a.keptFile(ctx, ref)
	if err != nil {
		return trouble(err)
	}
	page, _ := strconv.Atoi(number)
	return outcome{page: new(offer(file, ref, page))}
}

func (a *Adapter) sendFile(ctx context.Context, user, ref string) outcome {
	file, err := a.keptFile(ctx, ref)
	if err == nil {
		err = a.sendPersonally(ctx, user, consentCard(file, ref))
	}
	if err != nil {
		return trouble(err)
	}
	return notice("The file is waiting in our personal chat.")
}

type fileRef struct {
	Ref string `json:"ref"`
}

func consentCard(file conversation.File, ref string) message {
	type consent struct {
		Description    string  `json:"description"`
		SizeInBytes    int     `json:"sizeInBytes"`
		AcceptContext  fileRef `json:"acceptContext"`
		DeclineContext fileRef `json:"declineContext"`
	}
	return messageWith(attachment{
		ContentType: "application/vnd.microsoft.teams.card.file.consent", Name: file.Name,
		Content: consent{"Allow this to save the file to your OneDrive.", len(file.Content), fileRef{ref}, fileRef{ref}},
	})
}

type fileInfo struct {
	UniqueID string `json:"uniqueId"`
	FileType string `json:"fileType"`
}

type consentAnswer struct {
	Action     string
	Context    fileRef
	UploadInfo struct {
		Name, UploadURL, ContentURL string
		fileInfo
	}
}

// settleConsent takes the card away once it has served, as Teams leaves its buttons working.
func (a *Adapter) settleConsent(ctx context.Context, act *activity) {
	ctx = context.WithoutCancel(ctx) // a large file takes longer than Teams waits
	to := target{act.thread(), place{ServiceURL: act.ServiceURL}}
	var answer consentAnswer
	err := json.Unmarshal(act.Value, &answer)
	if err == nil && answer.Action == "accept" {
		err = a.handOver(ctx, to, answer)
	}
	if err != nil {
		err = a.follow(ctx, to, http.MethodPost, draw(conversation.Card{Text: trouble(err).Notice}, nil).message())
	} else {
		err = a.follow(ctx, to, http.MethodDelete, nil, act.ReplyToID)
	}
	if err != nil {
		slog.Warn("could not follow up a file's consent card in Teams", "error", err)
	}
}

func (a *Adapter) handOver(ctx context.Context, to target, answer consentAnswer) error {
	file, err := a.keptFile(ctx, answer.Context.Ref)
	if err != nil {
		return err
	}
	info := answer.UploadInfo
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, info.UploadURL, bytes.NewReader(file.Content))
	if err != nil || !holdsFiles(req.URL, to.ServiceURL) {
		return &bot.Refused{Reason: "Teams asked me to put the file somewhere other than OneDrive, so I did not."}
	}
	req.Header.Set("Content-Range", fmt.Sprintf("bytes 0-%d/%d", len(file.Content)-1, len(file.Content)))
	if _, err := do(a.client, req, maxReply); err != nil {
		return err
	}
	return a.follow(ctx, to, http.MethodPost, messageWith(attachment{
		ContentType: "application/vnd.microsoft.teams.card.file.info", ContentURL: info.ContentURL, Name: info.Name, Content: info.fileInfo,
	}))
}

// follow makes a call that no job would repeat, so it waits out a short rate limit.
func (a *Adapter) follow(ctx context.Context, to target, method string, body any, activityID ...string) error {
	address := conversationsURL(to.ServiceURL, append([]string{string(to.thread), "activities"}, activityID...)...)
	for deadline := time.Now().Add(10 * time.Second); ; {
		err := a.paced(ctx, to, 1, method, address, body, nil)
		limited, ok := errors.AsType[*bot.RateLimited](err)
		if !ok || limited.Until.After(deadline) {
			return err
		}
		time.Sleep(time.Until(limited.Until))
	}
}
