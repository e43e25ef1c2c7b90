package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/bot"
	"hubbub/bot/web"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/testutil/memnet"
)

// demo is a chat, and a sink that records what reaches it.
type demo struct {
	*web.Chat
	bot.Sink
	t       *testing.T
	handler http.Handler

	accepted []conversation.Message
	pressed  []conversation.Click
	fault    error
	response conversation.Response
}

func newDemo(t *testing.T) *demo {
	d := &demo{t: t, Chat: web.New([]web.User{{ID: "ana", Name: "Ana"}, {ID: "ben", Name: "Ben"}}, nil)}
	d.handler = d.Handler(d)
	return d
}

func (d *demo) Accept(_ context.Context, m conversation.Message) (*conversation.Card, error) {
	d.accepted = append(d.accepted, m)
	return nil, d.fault
}

func (d *demo) Press(_ context.Context, c conversation.Click) conversation.Response {
	d.pressed = append(d.pressed, c)
	return d.response
}

// local makes a request such as "GET /", as this machine's browser would.
func local(line, body string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Host, r.RemoteAddr = "localhost:8080", "127.0.0.1:50000"
	return r
}

func (d *demo) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	d.handler.ServeHTTP(w, r)
	return w
}

func call[T any](d *demo, line, body string) (result T) {
	d.t.Helper()
	w := d.serve(local(line, body))
	if err := json.Unmarshal(w.Body.Bytes(), &result); err != nil || w.Code != http.StatusOK {
		d.t.Fatalf("%s: %d %s (%v)", line, w.Code, w.Body, err)
	}
	return result
}

func (d *demo) send(body string) web.Message {
	d.t.Helper()
	return call[web.Message](d, "POST /api/messages", body)
}

func (d *demo) seenBy(user string) []web.Message {
	d.t.Helper()
	return call[web.Changes](d, "GET /api/messages?user="+user, "").Messages
}

func (d *demo) post(to bot.Destination, text string) bot.Posted {
	d.t.Helper()
	posted, err := d.Post(d.t.Context(), bot.Outgoing{To: to, Card: conversation.Card{Text: text}, Tag: text})
	if err != nil {
		d.t.Fatal(err)
	}
	return posted
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func wantRefused(t *testing.T, err error) {
	t.Helper()
	if _, ok := errors.AsType[*bot.Refused](err); !ok {
		t.Errorf("got %v, want a refusal", err)
	}
}

var channel = bot.Destination{Channel: web.Channel}

func TestMessagesReachTheSink(t *testing.T) {
	d := newDemo(t)
	first := d.send(`{"user": "ana", "text": "restart checkout"}`)
	d.send(`{"user": "ben", "text": "status", "thread": "` + first.Thread + `"}`)
	d.send(`{"user": "ana", "text": "help"}`)

	opening, reply, other := d.accepted[0], d.accepted[1], d.accepted[2]
	equal(t, opening, conversation.Message{
		ID: opening.ID, Key: "web:1", Channel: "web:demo", From: "web:ana",
		Text: "restart checkout", Addressed: true, SentAt: opening.SentAt,
	})
	if reply.Key != opening.Key || reply.ID == opening.ID || !reply.Addressed || other.Key == opening.Key {
		t.Errorf("want a reply in the first thread and then a second thread, got %+v", d.accepted)
	}
}

func TestMentions(t *testing.T) {
	for typed, want := range map[string]string{
		"ask @Ben, @ANA.":              "ask @web:ben, @web:ana.",
		"@ben\u00a0@ben owner=@ben":    "@web:ben\u00a0@web:ben owner=@web:ben",
		"@hubbub help":                 "help",
		"@benny @web:ben josé@ben.com": "@benny @web:ben josé@ben.com",
		"https://example.com/@ben":     "https://example.com/@ben",
	} {
		d := newDemo(t)
		equal(t, d.send(`{"user": "ana", "text": "`+typed+`"}`).Text, typed)
		equal(t, d.accepted[0].Text, want)
	}
}

func TestUndeliveredMessageIsMarked(t *testing.T) {
	d := newDemo(t)
	d.fault = errors.New("the disk is full")
	w := d.serve(local("POST /api/messages", `{"user": "ana", "text": "help"}`))
	equal(t, w.Code, http.StatusServiceUnavailable)
	equal(t, d.seenBy("ana")[0].Undelivered, true)
}

func TestRepeatedPostIsFoundAndEditReplaces(t *testing.T) {
	d := newDemo(t)
	posted := d.post(channel, "running")
	again, err := d.Find(t.Context(), bot.Outgoing{To: channel, Tag: "running"})
	equal(t, err, nil)
	equal(t, again, posted)

	equal(t, d.Edit(t.Context(), posted.ID, bot.Outgoing{Card: conversation.Card{Text: "done", Files: []conversation.File{{Name: "a"}}}}), nil)
	seen := d.seenBy("ben")
	equal(t, len(seen), 1)
	equal(t, *seen[0].Card, conversation.Card{Text: "done"})
}

func TestUnknownPlacesAreRefused(t *testing.T) {
	d := newDemo(t)
	for _, to := range []bot.Destination{{}, {Channel: "web:other"}, {Account: "web:zoe"}, {Thread: "web:7"}, {Thread: "direct-ana"}} {
		_, err := d.Post(t.Context(), bot.Outgoing{To: to})
		wantRefused(t, err)
	}
	equal(t, len(d.seenBy("ana")), 0)
	stranger, _ := d.Profile(t.Context(), "zoe")
	equal(t, stranger.Standing, guardrails.Departed)
}

func TestDirectChatIsPrivate(t *testing.T) {
	d := newDemo(t)
	direct := d.post(bot.Destination{Account: "web:ben"}, "for Ben").Thread
	equal(t, d.Upload(t.Context(), direct, conversation.File{Name: "private.txt"}), nil)

	equal(t, len(d.seenBy("ana")), 0)
	equal(t, d.serve(local("GET /api/files/"+d.seenBy("ben")[1].Files[0].ID+"?user=ana", "")).Code, http.StatusNotFound)
	members, _ := d.Members(t.Context(), direct)
	equal(t, members, []string{"web:ben"})
	members, _ = d.Members(t.Context(), d.post(channel, "for all").Thread)
	equal(t, members, []string{"web:ana", "web:ben"})
}

func TestClickIsAnsweredToTheClickerAlone(t *testing.T) {
	d := newDemo(t)
	d.post(channel, "Approve?")
	d.response = conversation.Response{Notice: "Not yet.", Errors: map[string]string{"month": "Which year?"}}
	answer := call[web.Answer](d, "POST /api/clicks", `{"user": "ben", "thread": "1", "action": "submit_edit", "ref": "r", "values": {"month": ""}}`)

	equal(t, answer, web.Answer{Notice: d.response.Notice, Form: d.response.Form, Errors: d.response.Errors})
	equal(t, d.pressed, []conversation.Click{{From: "web:ben", Key: "web:1", Action: conversation.SubmitEdit, Ref: "r", Values: map[string]string{"month": ""}}})
	equal(t, len(d.seenBy("ana")), 1)
}

func TestAttachmentIsFetchedWithinItsLimit(t *testing.T) {
	d := newDemo(t)
	d.send(`{"user": "ana", "files": [{"name": "a.txt", "content": "aGVsbG8="}]}`)
	content, _ := d.Download(t.Context(), d.accepted[0].Files[0], 5)
	equal(t, string(content), "hello")
	_, err := d.Download(t.Context(), d.accepted[0].Files[0], 4)
	wantRefused(t, err)
}

func TestFileIsDownloadedAndNeverRendered(t *testing.T) {
	d := newDemo(t)
	equal(t, d.Upload(t.Context(), d.post(channel, "report").Thread, conversation.File{Name: "my page.html", Content: []byte("<h1>Hi</h1>")}), nil)
	w := d.serve(local("GET /api/files/"+d.seenBy("ana")[1].Files[0].ID+"?user=ana", ""))
	equal(t, w.Body.String(), "<h1>Hi</h1>")
	equal(t, w.Header().Get("Content-Type"), "application/octet-stream")
	equal(t, w.Header().Get("Content-Disposition"), `attachment; filename="my page.html"`)
	equal(t, w.Header().Get("X-Content-Type-Options"), "nosniff")
}

func TestOldMessagesAndFilesAreForgotten(t *testing.T) {
	d := newDemo(t)
	first := d.post(channel, "first")
	thread := bot.Destination{Thread: first.Thread}
	for i := range 2000 {
		d.post(thread, fmt.Sprint(i))
	}
	equal(t, len(d.seenBy("ana")), 2000)
	wantRefused(t, d.Edit(t.Context(), first.ID, bot.Outgoing{}))

	large := conversation.File{Name: "large", Content: make([]byte, 50<<20)}
	for range 3 {
		equal(t, d.Upload(t.Context(), first.Thread, large), nil)
	}
	equal(t, len(d.seenBy("ana")), 2)
}

func TestPollWaitsForAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, network := newDemo(t), memnet.New()
		network.Serve(t, "localhost:80", d.handler)
		poll := func(after int) (changes web.Changes, waited time.Duration) {
			began := time.Now()
			response, err := network.Client().Get(fmt.Sprint("http://localhost/api/messages?user=ana&after=", after))
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			equal(t, json.NewDecoder(response.Body).Decode(&changes), nil)
			return changes, time.Since(began)
		}
		edited := d.post(channel, "running")
		d.post(channel, "unchanged")
		time.AfterFunc(time.Second, func() { _ = d.Edit(t.Context(), edited.ID, bot.Outgoing{}) })

		changes, waited := poll(2)
		if waited != time.Second || !slices.EqualFunc(changes.Messages, []string{edited.ID}, func(m web.Message, id string) bool { return m.ID == id }) {
			t.Errorf("after %s got %+v, want just the edit", waited, changes)
		}
		changes, waited = poll(changes.Version)
		equal(t, waited, 25*time.Second)
		equal(t, len(changes.Messages), 0)
	})
}
