package fakeslack

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// File is a file that a user or the bot shares.
type File struct {
	Name              string
	Content           []byte
	Channel, ThreadTS string // where the bot shared it; Say ignores these
}

type storedFile struct {
	File
	id, owner string
	declared  int // the length promised for an upload
	complete  bool
}

// Files returns the bot's finished uploads, in order. An upload is also among the
// Messages if it came with a comment.
func (s *Slack) Files() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.uploaded)
}

func (s *Slack) storeFile(f File, owner string) *storedFile {
	stored := &storedFile{File: f, id: s.newID("F"), owner: owner, complete: owner != BotUserID}
	s.files[stored.id] = stored
	return stored
}

func (s *Slack) describeFile(f *storedFile) object {
	link := s.url("/files/" + f.id + "/" + url.PathEscape(f.Name))
	mediaType, _, _ := strings.Cut(http.DetectContentType(f.Content), ";")
	return object{
		"id": f.id, "name": f.Name, "title": f.Name, "user": f.owner, "size": len(f.Content), "mode": "hosted",
		"mimetype": mediaType, "filetype": strings.TrimPrefix(path.Ext(f.Name), "."),
		"url_private": link, "url_private_download": link, "permalink": link,
	}
}

func (s *Slack) fileInfo(args object) (object, error) {
	f := s.files[str(args, "file")]
	if f == nil || !f.complete {
		return nil, refusal("file_not_found")
	}
	return object{"file": s.describeFile(f)}, nil
}

func (s *Slack) serveDownload(w http.ResponseWriter, r *http.Request) {
	var content []byte
	var found, allowed bool
	s.locked(func() {
		if f := s.files[r.PathValue("id")]; f != nil && f.complete {
			content, found = f.Content, true
		}
		if allowed = bearer(r) == BotToken && s.granted("files:read"); !allowed {
			s.violate("download: needs the bot token, with files:read")
		}
	})
	switch {
	case !allowed: // Slack shows its login page, with status 200.
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in to Slack</title>")
	case !found:
		http.NotFound(w, r)
	default:
		_, _ = w.Write(content)
	}
}

func (s *Slack) startUpload(args object) (object, error) {
	name, length := str(args, "filename"), number(args, "length")
	if name == "" || length <= 0 {
		return nil, malformed("invalid_arguments", "needs a filename and a length above 0")
	}
	f := s.storeFile(File{Name: name}, BotUserID)
	f.declared = length
	return object{"file_id": f.id, "upload_url": s.url("/upload/" + f.id)}, nil
}

func (s *Slack) serveUpload(w http.ResponseWriter, r *http.Request) {
	content, err := uploadedBytes(r)
	if err == nil {
		s.locked(func() {
			if f := s.files[r.PathValue("id")]; f == nil || f.complete {
				err = malformed("invalid_upload", "no upload is under way at this URL")
			} else if len(content) != f.declared {
				err = malformed("invalid_upload", "%d bytes sent, %d declared", len(content), f.declared)
			} else {
				f.Content = content
			}
			s.noteMistake("upload", err)
		})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Fprintf(w, "OK - %d", len(content))
}

// uploadedBytes reads a raw body, or the file in a multipart one.
func uploadedBytes(r *http.Request) ([]byte, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return io.ReadAll(r.Body)
	}
	for {
		part, err := parts.NextPart()
		if err != nil {
			return nil, err
		}
		if part.FileName() != "" {
			return io.ReadAll(part)
		}
	}
}

func (s *Slack) completeUpload(args object) (object, error) {
	channel, comment := cmp.Or(str(args, "channel_id"), str(args, "channels")), str(args, "initial_comment")
	if _, err := s.joinedChannel(channel); channel != "" && err != nil {
		return nil, err
	}
	var files []*storedFile
	var described []object
	for _, entry := range children(args, "files") {
		f := s.files[str(entry, "id")]
		if f != nil && f.complete {
			return nil, refusal("file_not_found") // a bot that lost the first answer cannot know
		}
		if f == nil || f.Content == nil {
			return nil, malformed("file_not_found", "%q is not an upload awaiting completion", str(entry, "id"))
		}
		files, described = append(files, f), append(described, s.describeFile(f))
	}
	if len(files) == 0 {
		return nil, malformed("invalid_arguments", "files is empty")
	}
	for _, f := range files {
		f.complete, f.Channel, f.ThreadTS = true, channel, str(args, "thread_ts")
		s.uploaded = append(s.uploaded, f.File)
	}
	if channel != "" {
		content := object{"text": comment, "files": described}
		s.accept("files.completeUploadExternal", content)
		m := s.add(&Message{Channel: channel, ThreadTS: str(args, "thread_ts"), User: BotUserID}, content)
		if comment != "" {
			s.posted = append(s.posted, m)
		}
		s.echo(s.announce(m, "message"))
	}
	return object{"files": described}, nil
}
