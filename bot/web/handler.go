package web

import (
	"cmp"
	"context"
	"embed"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"hubbub/bot"
	"hubbub/conversation"
)

// Limits of one request.
const (
	maxText      = 40_000 // characters
	maxFiles     = 10
	maxFileName  = 255
	maxFileBytes = 10 << 20 // in all
	maxDraft     = 16 << 20 // the above, as JSON
	maxClick     = 1 << 20
	maxPoll      = 25 * time.Second
)

//go:embed page
var page embed.FS

// Handler serves the page and its API. A fault is answered with {"error": "…"}.
//
//	GET  /api/setup                       the users, suggestions and upload limit
//	GET  /api/messages?user=ana           Changes: all that ana can read
//	GET  /api/messages?user=ana&after=7   Changes since that version; waits up to 25 s for one
//	POST /api/messages                    takes a Draft, and returns its Message
//	POST /api/clicks                      takes a Click, and returns an Answer
//	GET  /api/files/ID?user=ana           a download
//
// An open page always has a request waiting, so cancel the server's BaseContext
// before Shutdown.
func (c *Chat) Handler(sink bot.Sink) http.Handler {
	api, mux := api{c, sink}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", servePage)
	mux.HandleFunc("GET /page/{file}", servePage)
	mux.Handle("GET /api/setup", endpoint(api.setup))
	mux.Handle("GET /api/messages", endpoint(api.changes))
	mux.Handle("POST /api/messages", http.MaxBytesHandler(endpoint(api.send), maxDraft))
	mux.Handle("POST /api/clicks", http.MaxBytesHandler(endpoint(api.click), maxClick))
	mux.HandleFunc("GET /api/files/{id}", api.download)
	return localOnly(mux)
}

func servePage(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, page, "page/"+cmp.Or(r.PathValue("file"), "index.html"))
}

type api struct {
	*Chat
	sink bot.Sink
}

// visitor returns the user with that id, if they can read the thread or it is "".
func (a api) visitor(id, thread string) (User, *problem) {
	u, ok := a.user(id)
	switch {
	case !ok:
		return u, problemf(http.StatusBadRequest, "There is no user %q: /api/setup lists them.", conversation.Clip(id, 40))
	case thread != "" && !slices.Contains(a.readers(thread), u):
		return u, problemf(http.StatusNotFound, "%s has no thread %q. Start a new one.", u.Name, conversation.Clip(thread, 40))
	}
	return u, nil
}

type setup struct {
	Instance     string   `json:"instance"`
	Users        []User   `json:"users"`
	Suggestions  []string `json:"suggestions,omitempty"`
	MaxFileBytes int      `json:"maxFileBytes"`
}

func (a api) setup(*http.Request) (setup, *problem) {
	return setup{a.instance, a.users, a.suggestions, maxFileBytes}, nil
}

func (a api) changes(r *http.Request) (Changes, *problem) {
	query := r.URL.Query()
	u, p := a.visitor(query.Get("user"), "")
	if p != nil {
		return Changes{}, p
	}
	after, err := strconv.Atoi(cmp.Or(query.Get("after"), "-1"))
	if err != nil {
		return Changes{}, problemf(http.StatusBadRequest, "after must be a number: the version of an earlier answer.")
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxPoll)
	defer cancel()
	a.history.await(ctx, after)
	changes := a.history.since(after, u)
	changes.Instance = a.instance
	return changes, nil
}

// Draft is a message to send. With no Thread, it opens one.
type Draft struct {
	User   string              `json:"user"`
	Thread string              `json:"thread,omitempty"`
	Text   string              `json:"text"`
	Files  []conversation.File `json:"files,omitempty"`
}

func (d Draft) check() *problem {
	size := 0
	for _, file := range d.Files {
		if size += len(file.Content); file.Name == "" || len(file.Name) > maxFileName {
			return problemf(http.StatusBadRequest, "A file needs a name of at most %d bytes.", maxFileName)
		}
	}
	switch {
	case strings.TrimSpace(d.Text) == "" && len(d.Files) == 0:
		return problemf(http.StatusBadRequest, "The message is empty: give it text or a file.")
	case utf8.RuneCountInString(d.Text) > maxText:
		return problemf(http.StatusRequestEntityTooLarge, "A message can have %d characters at most. Attach the text as a file.", maxText)
	case len(d.Files) > maxFiles || size > maxFileBytes:
		return problemf(http.StatusRequestEntityTooLarge, "A message can have %d files at most, of %d MiB in all.", maxFiles, maxFileBytes>>20)
	}
	return nil
}

func (a api) send(r *http.Request) (Message, *problem) {
	draft, malformed := decode[Draft](r)
	u, unknown := a.visitor(draft.User, draft.Thread)
	if p := cmp.Or(malformed, unknown, draft.check()); p != nil {
		return Message{}, p
	}
	m := Message{Thread: draft.Thread, From: u.ID, Text: strings.TrimSpace(draft.Text)}
	var attachments []conversation.Attachment
	for _, sent := range draft.Files {
		file := newFile(sent.Name, sent.Content)
		m.Files = append(m.Files, file)
		attachments = append(attachments, conversation.Attachment{Name: file.Name, Size: file.Size, Ref: file.ID})
	}
	m = a.history.add(m) // first, so that it stands above the bot's reply

	// Only a command is answered with a card, and there are none here.
	_, err := a.sink.Accept(context.WithoutCancel(r.Context()), conversation.Message{
		ID: a.instance + "-" + m.ID, Key: keyOf(m.Thread), Channel: Channel, From: u.account(),
		Text: a.translate(m.Text), Files: attachments, Addressed: true, SentAt: m.At,
	})
	if err != nil {
		a.history.change(m.ID, func(m *Message) { m.Undelivered = true })
		return Message{}, problemf(http.StatusServiceUnavailable, "hubbub could not take the message (%v). Send it again.", err)
	}
	return m, nil
}

// Click is a button pressed, or with Values a form submitted. Thread is optional.
type Click struct {
	User   string              `json:"user"`
	Thread string              `json:"thread,omitempty"`
	Action conversation.Action `json:"action"`
	Ref    string              `json:"ref"`
	Values map[string]string   `json:"values,omitempty"`
}

// Answer is a conversation.Response. It is for the clicker alone, and is not kept.
type Answer struct {
	Notice string             `json:"notice,omitempty"`
	Form   *conversation.Form `json:"form,omitempty"`
	Errors map[string]string  `json:"errors,omitempty"`
}

func (a api) click(r *http.Request) (Answer, *problem) {
	sent, malformed := decode[Click](r)
	u, unknown := a.visitor(sent.User, sent.Thread)
	if p := cmp.Or(malformed, unknown); p != nil {
		return Answer{}, p
	}
	if sent.Action == "" {
		return Answer{}, problemf(http.StatusBadRequest, "A click needs the action and ref of its button or form.")
	}
	click := conversation.Click{From: u.account(), Action: sent.Action, Ref: sent.Ref, Values: sent.Values}
	if sent.Thread != "" {
		click.Key = keyOf(sent.Thread)
	}
	response := a.sink.Press(context.WithoutCancel(r.Context()), click)
	return Answer{Notice: response.Notice, Form: response.Form, Errors: response.Errors}, nil
}

// download never lets the browser render a file, which could hold a page.
func (a api) download(w http.ResponseWriter, r *http.Request) {
	u, p := a.visitor(r.URL.Query().Get("user"), "")
	if p != nil {
		fail(w, p.status, p.message)
		return
	}
	file, thread, ok := a.history.file(r.PathValue("id"))
	if !ok || !u.canRead(thread) {
		fail(w, http.StatusNotFound, "There is no such file. The demo keeps only the latest ones.")
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	_, _ = w.Write(file.content)
}
