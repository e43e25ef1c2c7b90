package teams_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/conversation"
	"hubbub/testutil/faketeams"
)

func (r *rig) picture(width, height int) []byte {
	var encoded bytes.Buffer
	r.must(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))))
	return encoded.Bytes()
}

func (r *rig) upload(key conversation.Key, name string, content []byte) faketeams.Message {
	r.Helper()
	r.must(r.adapter.Upload(r.Context(), key, conversation.File{Name: name, Content: content}))
	return last(r.Messages())
}

func TestLongOutputIsPagedAndHandedOver(t *testing.T) {
	inBubble(t, func(r *rig) {
		var log strings.Builder
		for i := range 600 {
			fmt.Fprintf(&log, "line %d é\n", i)
		}
		log.WriteString(strings.Repeat("é€", 2000))
		first := r.upload(r.thread(), "full-text.txt", []byte(log.String()))
		r.equal(first.Buttons, []string{"Next", "Send me the file"})

		r.restart()
		var read []string
		for page := first; ; page = last(r.Messages()) {
			lines := strings.Split(page.Text, "\n")
			if read = append(read, lines[1:len(lines)-1]...); !slices.Contains(page.Buttons, "Next") {
				break
			}
			r.must(r.Click(ben, page, "Next"))
		}
		r.equal(strings.Join(read, ""), strings.ReplaceAll(log.String(), "\n", ""))
		r.must(r.ClickOnOldClient(ben, first, "Next"))
		r.contains(r.Current(first).Text, "page 2 of")

		n := len(r.Messages())
		r.must(r.Click(ben, first, "Send me the file"))
		consent := r.Messages()[n]
		r.equal(len(r.Files()), 0)
		r.restart()
		r.RateLimit(faketeams.Send, 2*time.Second)
		r.must(r.Click(ben, consent, "Allow"))
		r.equal(r.Files(), []faketeams.File{{Name: "full-text.txt", Content: []byte(log.String()), Channel: r.DM(ben)}})
		r.equal([]any{r.Current(consent).Deleted, last(r.Messages()).Text, len(r.clicks)}, []any{true, "full-text.txt", 0})

		r.sweep()
		r.must(r.Click(ben, first, "Next"))
		r.contains(last(r.Messages()).Text, "no longer")
	})
}

func TestUploadByKind(t *testing.T) {
	inBubble(t, func(r *rig) {
		key, small := r.thread(), r.picture(300, 200)
		r.upload(key, "small.png", small)
		r.equal(r.Files()[0].Content, small)

		r.equal(r.upload(key, "wide.png", r.picture(2051, 600)).Buttons, []string{"Send me the file"})
		preview, _, err := image.Decode(bytes.NewReader(r.Files()[1].Content))
		r.must(err)
		r.equal(preview.Bounds().Size(), image.Pt(684, 200))

		r.equal(r.upload(key, "none.txt", nil).Text, "none.txt is empty.")
		r.refused(r.adapter.Upload(r.Context(), key, conversation.File{Content: make([]byte, 26<<20)}), "25 MB")

		consent := r.upload(r.say(ana, r.DM(ana), "hi").Key, "report.pdf", []byte("%PDF\x00"))
		r.must(r.Click(ana, consent, "Decline"))
		r.equal([]any{r.Current(consent).Deleted, r.Calls(faketeams.Upload)}, []any{true, 0})
	})
}

func TestDownload(t *testing.T) {
	inBubble(t, func(r *rig) {
		sent := []faketeams.File{{Name: "hosts.csv", Content: []byte("web-1,web-2")}, {Name: "shot.png", Content: r.picture(8, 8)}}
		files := r.say(ana, r.DM(ana), "", sent...).Files
		r.equal(len(files), 2)
		for i, file := range files {
			content, err := r.adapter.Download(r.Context(), file, len(sent[i].Content))
			r.must(err)
			r.equal(content, sent[i].Content)
			_, err = r.adapter.Download(r.Context(), file, len(sent[i].Content)-1)
			r.refused(err, "over the limit")
		}
		_, err := r.adapter.Download(r.Context(), r.say(ana, ops, "here", sent[0]).Files[0], 100)
		r.refused(err, "personal chat")
	})
}

func TestFilesGoToNoOtherHost(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.net.Serve(r.TB, "stranger.test:80", http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { r.Errorf("called %s", req.URL) }))
		const file = `{"contentType":"application/vnd.microsoft.teams.file.download.info","content":{"downloadUrl":%q}}`
		for _, attachment := range []string{
			`{"contentType":"image/*","contentUrl":"http://stranger.test/a"}`,
			`{"contentType":"image/*","contentUrl":"https://home.sharepoint.com/a"}`, // which must not get the token
			fmt.Sprintf(file, "http://stranger.test/.sharepoint.com"), fmt.Sprintf(file, "http://teams.test@stranger.test/"),
			fmt.Sprintf(file, "http://home.sharepoint.com/a"), fmt.Sprintf(file, "https://notsharepoint.com/a"),
		} {
			r.must(r.SendActivity(ana, r.DM(ana), `{"attachments":[`+attachment+`]}`))
			_, err := r.adapter.Download(r.Context(), last(r.messages).Files[0], 100)
			r.refused(err, "did not fetch")
		}
		_, ref, _ := strings.Cut(r.upload(last(r.messages).Key, "a.txt", []byte("a")).Raw, `"acceptContext":`)
		ref, _, _ = strings.Cut(ref, ",")
		r.must(r.SendActivity(ana, r.DM(ana), `{"type":"invoke","name":"fileConsent/invoke",
			"value":{"action":"accept","context":`+ref+`,"uploadInfo":{"uploadUrl":"http://stranger.test/a"}}}`))
		r.contains(last(r.Messages()).Text, "other than OneDrive")
	})
}
