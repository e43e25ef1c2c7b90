package bench_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"hubbub/store"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/faketeams"
	"hubbub/testutil/harness"
)

const (
	// Each desk is a person with a channel of their own. There are enough to stay under Teams' send limits.
	desks = 400
	// messagesPerTask lets a task skip the messages of those that ended before it began.
	messagesPerTask = 2
	// cardButton marks a card that can be decided. On Teams, its buttons come after its text.
	cardButton = "Reject"
)

func deskName(n int) string { return fmt.Sprint("desk", n%desks) }

func wantNoViolations(b *testing.B, violations func() []string) {
	b.Cleanup(func() {
		if found := violations(); len(found) > 0 {
			b.Errorf("the fake objects: %q", found)
		}
	})
}

// approveInChat sees a request through, until its report is there and its card has lost its buttons.
func approveInChat[M any](ctx context.Context, find func(text string) (M, bool), approve func(M) error) error {
	var card M
	await := func(text string) error {
		return poll(ctx, taskPause, func() (found bool, _ error) { card, found = find(text); return found, nil })
	}
	if err := await(cardButton); err != nil {
		return fmt.Errorf("no card came: %w", err)
	}
	if err := approve(card); err != nil {
		return err
	}
	return errors.Join(await("Restarted web-3."), await("Approved by Ben"))
}

func shows(text string, buttons []string, wanted string) bool {
	return strings.Contains(text, wanted) || slices.Contains(buttons, wanted)
}

func firstWhere[M any](messages []M, matches func(M) bool) (m M, found bool) {
	if i := slices.IndexFunc(messages, matches); i >= 0 {
		return messages[i], true
	}
	return m, false
}

// A workspace is the fake Slack that a bot has been set up for.
type workspace struct {
	*fakeslack.Slack
	// called rings after each call of the Web API.
	called store.Bell
	// homes counts the Home tabs that were published.
	homes *atomic.Int64
}

func newWorkspace(b *testing.B, h *bot, overHTTP bool) workspace {
	w := workspace{harness.NewSlack(), store.NewBell(), new(atomic.Int64)}
	url := serveOnLoopback(b, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if w.ServeHTTP(response, request); request.URL.Path == "/api/views.publish" {
			w.homes.Add(1)
		}
		w.called.Ring()
	}))
	b.Cleanup(w.Close)
	wantNoViolations(b, w.Violations)
	if w.SetBaseURL(url); overHTTP {
		w.DeliverTo(h.url+"/slack/events", h.clients[""])
	}
	for n := range desks {
		desk := deskName(n)
		w.AddUser(fakeslack.User{ID: harness.SlackID(desk), Name: desk, Email: desk + "@example.com", TZ: "UTC"})
		w.AddChannel(fakeslack.Channel{ID: "C" + harness.SlackID(desk), Name: desk, Members: []string{harness.SlackID(desk), harness.SlackID("ben")}})
	}
	h.config = harness.SlackConfig(url, overHTTP)
	return w
}

// ask requests a restart, and returns how to find the answers, skipping so many earlier messages.
func (w workspace) ask(desk string, earlier int) (find func(text string) (fakeslack.Message, bool), err error) {
	asked, err := w.Say(harness.SlackID(desk), "C"+harness.SlackID(desk), "", "<@"+fakeslack.BotUserID+"> run restart-web host=web-3")
	return func(text string) (fakeslack.Message, bool) {
		return firstWhere(w.MessagesFrom(earlier), func(m fakeslack.Message) bool { return m.ThreadTS == asked.TS && shows(m.Text, m.Buttons, text) })
	}, err
}

func (w workspace) approve(card fakeslack.Message) error {
	return w.Click(harness.SlackID("ben"), card, "Approve")
}

func slackTasks(overHTTP bool) workload {
	return func(b *testing.B, h *bot) task {
		w := newWorkspace(b, h, overHTTP)
		h.start(b)
		var reported atomic.Int64
		return func(ctx context.Context, desk string) error {
			defer reported.Add(1)
			find, err := w.ask(desk, messagesPerTask*int(reported.Load()))
			if err != nil {
				return err
			}
			return approveInChat(ctx, find, w.approve)
		}
	}
}

func teamsTasks(b *testing.B, h *bot) task {
	fake, ben := harness.NewTeams(), harness.TeamsID("ben")
	fake.SetBaseURL(serveOnLoopback(b, fake))
	fake.DeliverTo(h.url+"/teams/messages", h.clients[""])
	wantNoViolations(b, fake.Violations)
	channel := func(desk string) string { return "19:" + desk + "@thread.tacv2" }
	for n := range desks {
		desk := deskName(n)
		fake.AddUser(faketeams.User{ID: harness.TeamsID(desk), Name: desk, Email: desk + "@example.com", TZ: "UTC"})
		fake.AddChannel(faketeams.Channel{ID: channel(desk), Name: desk, Members: []string{harness.TeamsID(desk), ben}})
	}
	h.config = harness.TeamsConfig(fake)
	h.start(b)
	var reported atomic.Int64
	return func(ctx context.Context, desk string) error {
		defer reported.Add(1)
		earlier := messagesPerTask * int(reported.Load())
		asked, err := fake.Say(harness.TeamsID(desk), channel(desk), "", faketeams.Mention+" run restart-web host=web-3")
		if err != nil {
			return err
		}
		return approveInChat(ctx, func(text string) (faketeams.Message, bool) {
			return firstWhere(fake.MessagesFrom(earlier), func(m faketeams.Message) bool { return m.ThreadID == asked.ID && shows(m.Text, m.Buttons, text) })
		}, func(card faketeams.Message) error { return fake.Click(ben, card, "Approve") })
	}
}
