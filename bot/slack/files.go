package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
	"hubbub/conversation"
)

// Upload implements bot.Platform.
func (a *Adapter) Upload(ctx context.Context, thread conversation.Key, file conversation.File) error {
	if len(file.Content) == 0 {
		file.Content = []byte("\n") // Slack takes no empty file
	}
	slot, err := a.call(ctx, "files.getUploadURLExternal", func() (*slackapi.GetUploadURLExternalResponse, error) {
		return a.api.GetUploadURLExternalContext(ctx, slackapi.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(file.Content)})
	})
	if err != nil {
		return err
	}
	err = a.api.UploadToURL(ctx, slackapi.UploadToURLParameters{UploadURL: slot.UploadURL, Reader: bytes.NewReader(file.Content), Filename: file.Name})
	if err != nil {
		return err
	}
	return a.share(ctx, placeOf(thread), slackapi.FileSummary{ID: slot.FileID, Title: file.Name})
}

// share is the one step of an upload that shows. Slack completes an upload only
// once, so when the answer is lost, asking again cannot give a second copy as
// a new upload would.
func (a *Adapter) share(ctx context.Context, to place, file slackapi.FileSummary) error {
	complete := func() error {
		_, err := a.call(ctx, "files.completeUploadExternal", func() (*slackapi.CompleteUploadExternalResponse, error) {
			return a.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
				Files: []slackapi.FileSummary{file}, Channel: to.channel, ThreadTimestamp: to.thread,
			})
		})
		return err
	}
	doubt := complete()
	if _, limited := errors.AsType[*bot.RateLimited](doubt); doubt == nil || limited || refused(doubt) {
		return doubt
	}
	for pause := time.Second; pause <= 4*time.Second; pause *= 2 {
		select {
		case <-ctx.Done():
			return doubt
		case <-time.After(pause):
		}
		if err := complete(); err == nil || refused(err) {
			return nil
		}
	}
	return doubt
}

// Download implements bot.Platform.
func (a *Adapter) Download(ctx context.Context, file conversation.Attachment, limit int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.Ref, nil)
	if err != nil || !a.isOwn(request.URL) {
		return nil, &bot.Refused{Reason: "it is not stored in Slack; upload the file itself"}
	}
	request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError:
		return nil, slackapi.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	case len(content) > limit:
		return nil, &bot.Refused{Reason: fmt.Sprintf("it is over the limit of %d MiB", limit>>20)}
	case response.StatusCode != http.StatusOK || file.Size > 0 && len(content) != file.Size: // a sign-in page comes with status 200
		return nil, &bot.Refused{Reason: "Slack did not hand it over; the app needs the scope files:read"}
	}
	return content, nil
}

// isOwn reports whether a URL from a payload is Slack's, and so may be called.
func (a *Adapter) isOwn(u *url.URL) bool {
	api, err := url.Parse(a.config.APIURL)
	return err == nil && u.Scheme == api.Scheme && (u.Host == api.Host || strings.HasSuffix(u.Host, "."+api.Host))
}
