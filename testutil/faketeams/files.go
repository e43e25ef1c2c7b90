package faketeams

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif"  // for image.DecodeConfig
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // for image.DecodeConfig
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	consentType = "application/vnd.microsoft.teams.card.file.consent"
	// The buttons of a consent card.
	allow   = "Allow"
	decline = "Decline"
)

// File is a file that a user or the bot shares.
type File struct {
	Name              string
	Content           []byte
	Channel, ThreadID string // where the bot shared it; Say ignores these
}

type upload struct {
	file File
	size int
}

// Files returns the pictures that the bot has shown, and the files that it was allowed to upload.
func (t *Teams) Files() []File {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.uploaded)
}

// attach sends a picture as pasted. Any other file reaches a bot only in a personal chat.
func (t *Teams) attach(c Channel, f File) object {
	id := t.newID()
	t.stored[id] = f
	switch {
	case strings.HasPrefix(http.DetectContentType(f.Content), "image/"):
		return object{"contentType": "image/*", "contentUrl": t.serviceURL() + "v3/attachments/" + id + "/views/original"}
	case !c.personal:
		return object{"contentType": "reference", "name": f.Name, "contentUrl": t.baseURL + "/sites/" + id}
	}
	return object{
		"contentType": "application/vnd.microsoft.teams.file.download.info", "name": f.Name, "contentUrl": t.baseURL + "/personal/" + id,
		"content": object{"downloadUrl": t.baseURL + "/drive/" + id, "uniqueId": id, "fileType": strings.TrimPrefix(path.Ext(f.Name), ".")},
	}
}

func (t *Teams) download(r *request) (any, error) {
	if f, ok := t.stored[r.PathValue("id")]; ok {
		return f.Content, nil
	}
	return nil, notFound("itemNotFound")
}

// checkFile returns the picture, if the attachment is one.
func (t *Teams) checkFile(c Channel, a object) ([]byte, error) {
	kind, content := str(a, "contentType"), child(a, "content")
	switch {
	case strings.HasPrefix(kind, "image/"):
		encoded, _ := strings.CutPrefix(str(a, "contentUrl"), "data:"+kind+";base64,")
		picture, _ := base64.StdEncoding.DecodeString(encoded)
		config, format, err := image.DecodeConfig(bytes.NewReader(picture))
		if err != nil || kind != "image/"+format || max(config.Width, config.Height) > 1024 || len(picture) > 1<<20 {
			return nil, malformed("Teams would not show this %s of %d by %d pixels and %d bytes", kind, config.Width, config.Height, len(picture))
		}
		return picture, nil
	case !c.personal:
		return nil, malformed("%q cannot be sent outside a personal chat", kind)
	case kind == consentType && str(a, "name") != "" && content["sizeInBytes"] != nil:
		return nil, nil
	case kind == "application/vnd.microsoft.teams.card.file.info" && t.uploads[str(content, "uniqueId")] != nil && str(a, "contentUrl") != "":
		return nil, nil
	}
	return nil, malformed("an unknown or incomplete attachment: %.200s", encode(a))
}

func (t *Teams) answerConsent(user string, msg Message, label string) error {
	content, name := child(msg.consent, "content"), str(msg.consent, "name")
	value := object{"type": "fileUpload", "action": "decline", "context": content["declineContext"]}
	if label == allow {
		t.locked(func() {
			id := t.newID()
			size, _ := content["sizeInBytes"].(float64)
			t.uploads[id] = &upload{File{Name: name, Channel: msg.Channel}, int(size)}
			value["action"], value["context"], value["uploadInfo"] = "accept", content["acceptContext"], object{
				"name": name, "uploadUrl": t.baseURL + "/drive/" + id, "contentUrl": t.baseURL + "/personal/" + id,
				"uniqueId": id, "fileType": strings.TrimPrefix(path.Ext(name), "."),
			}
		})
	}
	return t.invoke(user, msg, "fileConsent/invoke", value, func(object) error { return nil })
}

func (t *Teams) upload(r *request) (any, error) {
	u := t.uploads[r.PathValue("id")]
	if u == nil || u.file.Content != nil {
		return nil, notFound("itemNotFound")
	}
	if want := fmt.Sprintf("bytes 0-%d/%d", u.size-1, u.size); r.Header.Get("Content-Range") != want || len(r.body) != u.size {
		return nil, malformed("the upload must be the announced %s", want)
	}
	u.file.Content = r.body
	t.uploaded = append(t.uploaded, u.file)
	return object{"id": r.PathValue("id")}, nil
}
