package fakeslack_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"hubbub/testutil/fakeslack"
)

const mention = "<@" + fakeslack.BotUserID + "> hi"

// bot passes on what slack-go made of each delivery, and acks with the next reply if one waits.
type bot struct {
	got     chan any
	replies chan any
}

type heard struct {
	slackevents.EventsAPIEvent
	retry int
}

func newBot() *bot { return &bot{got: make(chan any, 100), replies: make(chan any, 1)} }

func (b *bot) take(delivery any) any {
	b.got <- delivery
	if _, isEvent := delivery.(heard); isEvent || len(b.replies) == 0 {
		return nil
	}
	return <-b.replies
}

func (b *bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	verifier, err := slack.NewSecretsVerifier(r.Header, fakeslack.SigningSecret)
	if err == nil {
		_, _ = verifier.Write(body)
		err = verifier.Ensure()
	}
	var delivery any
	switch {
	case err != nil:
	case r.FormValue("command") != "":
		delivery, err = slack.SlashCommandParse(r)
	case r.FormValue("payload") != "":
		var callback slack.InteractionCallback
		err = json.Unmarshal([]byte(r.FormValue("payload")), &callback)
		delivery = callback
	default:
		var event heard
		event.retry, _ = strconv.Atoi(r.Header.Get("X-Slack-Retry-Num"))
		event.EventsAPIEvent, err = slackevents.ParseEvent(body, slackevents.OptionNoVerifyToken())
		delivery = event
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if reply := b.take(delivery); reply != nil {
		_ = json.NewEncoder(w).Encode(reply)
	}
}

func (w *world) socketBot(dialer *websocket.Dialer) *bot {
	b, client := newBot(), socketmode.New(w.api, socketmode.OptionDialer(dialer))
	var running sync.WaitGroup
	w.Cleanup(running.Wait)
	running.Go(func() { _ = client.RunContext(w.Context()) })
	running.Go(func() {
		for {
			select {
			case <-w.Context().Done():
				return
			case e := <-client.Events:
				if event, ok := e.Data.(slackevents.EventsAPIEvent); ok {
					e.Data = heard{event, e.Request.RetryAttempt}
				}
				if e.Request != nil && e.Request.EnvelopeID != "" {
					_ = client.AckCtx(w.Context(), e.Request.EnvelopeID, b.take(e.Data))
				}
			}
		}
	})
	return b
}

// next skips ahead to the bot's next delivery of one type.
func next[T any](b *bot) T {
	for {
		if delivery, ok := (<-b.got).(T); ok {
			return delivery
		}
	}
}

func inEachMode(t *testing.T, test func(*world, *bot)) {
	t.Run("socket", func(t *testing.T) {
		inBubble(t, func(w *world) { test(w, w.socketBot(&websocket.Dialer{NetDialContext: w.network.DialContext})) })
	})
	t.Run("http", func(t *testing.T) {
		inBubble(t, func(w *world) {
			b := newBot()
			w.network.Serve(w.T, "bot.test:80", b)
			w.DeliverTo("http://bot.test/slack/events", w.client)
			test(w, b)
		})
	})
}

func TestEvents(t *testing.T) {
	inEachMode(t, checkEvents)
	t.Run("loopback", func(t *testing.T) {
		w := newWorld(t)
		server := httptest.NewServer(w.Slack)
		t.Cleanup(server.Close)
		w.connect(server.URL, server.Client())
		w.SetBaseURL("")
		checkEvents(w, w.socketBot(&websocket.Dialer{}))
	})
}

func checkEvents(w *world, b *bot) {
	id := func(e heard) string { return e.Data.(*slackevents.EventsAPICallbackEvent).EventID }
	message := func(e heard) *slackevents.MessageEvent { return e.InnerEvent.Data.(*slackevents.MessageEvent) }
	mentioned := func(e heard) *slackevents.AppMentionEvent { return e.InnerEvent.Data.(*slackevents.AppMentionEvent) }

	said, err := w.Say(eve, ops, "", mention)
	w.must(err)
	first, second := next[heard](b), next[heard](b)
	w.equal([]any{message(first).TimeStamp, mentioned(second).UserTeam, id(first) == id(second)}, []any{said.TS, fakeslack.ExternalTeamID, false})

	w.must(w.Redeliver(said))
	first, again := next[heard](b), next[heard](b)
	w.equal([]any{id(again), first.retry}, []any{id(second), 1})

	_, err = w.Edit(said, mention+"!")
	w.must(err)
	w.equal(message(next[heard](b)).SubType, "message_changed")
	w.equal(mentioned(next[heard](b)).Edited.User, eve)

	_, err = w.Say(ana, w.DM(ana), "", mention, fakeslack.File{Name: "a.csv", Content: []byte("1,2")})
	w.must(err)
	direct := message(next[heard](b))
	w.equal([]any{direct.ChannelType, direct.SubType, direct.Message.Files[0].Size, len(b.got)}, []any{"im", "file_share", 3, 0})

	_, err = w.post(ops, "hello")
	w.must(err)
	w.equal(message(next[heard](b)).BotID, fakeslack.BotID)
	w.violated()
}

func TestClicksAndCommands(t *testing.T) {
	inEachMode(t, func(w *world, b *bot) {
		row := slack.NewActionBlock("", slack.NewButtonBlockElement("approve", "42", plain("Approve")))
		ts, err := w.post(ops, "Restart?", slack.MsgOptionBlocks(row))
		w.must(err)
		stale := w.Messages()[0]
		_, _, _, err = w.api.UpdateMessage(ops, ts, slack.MsgOptionText("Rejected", false))
		w.must(err)
		w.refused(w.Click(ben, w.Current(stale), "Approve"), "no button")
		w.must(w.Click(ben, stale, "Approve"))
		click := next[slack.InteractionCallback](b)
		w.equal([]string{click.User.ID, click.Container.MessageTs, click.ActionCallback.BlockActions[0].Value}, []string{ben, ts, "42"})

		w.must(slack.PostWebhookCustomHTTP(click.ResponseURL, w.client, &slack.WebhookMessage{Text: "Too late"}))
		w.equal(w.Messages()[1].EphemeralTo, ben)
		w.violated()
		w.must(slack.PostWebhookCustomHTTP(click.ResponseURL, w.client, &slack.WebhookMessage{Text: "Oops", ReplaceOriginal: true}))
		w.equal(w.Current(stale).Text, "Oops")

		b.replies <- map[string]string{"text": "Nothing is running"}
		answer, err := w.Command(ana, ops, "/hubbub", "status")
		w.must(err)
		w.equal([]string{next[slack.SlashCommand](b).Text, answer.Text, answer.EphemeralTo}, []string{"status", "Nothing is running", ana})
		_, err = w.Command(eve, ops, "/hubbub", "status")
		w.refused(err, "another organisation")

		w.must(w.OpenHome(ana))
		_, err = w.api.PublishView(ana, slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: []slack.Block{row}}}, "")
		w.must(err)
		home, _ := w.Home(ana)
		w.must(w.ClickView(ana, home, "Approve"))
		w.equal(next[slack.InteractionCallback](b).View.ID, home.ID)
		w.violated("replace_original")
	})
}

func TestForms(t *testing.T) {
	inEachMode(t, func(w *world, b *bot) {
		trigger := func() string {
			_, err := w.Command(ana, ops, "/hubbub", "report")
			w.must(err)
			return next[slack.SlashCommand](b).TriggerID
		}
		eu, us := slack.NewOptionBlockObject("eu", plain("Europe"), nil), slack.NewOptionBlockObject("us", plain("America"), nil)
		form := slack.ModalViewRequest{Type: slack.VTModal, Title: plain("Report"), Blocks: slack.Blocks{BlockSet: []slack.Block{
			slack.NewInputBlock("day", plain("Day"), nil, slack.NewDatePickerBlockElement("v")),
			slack.NewInputBlock("from", plain("From"), nil, slack.NewOptionsSelectBlockElement("static_select", nil, "v", eu, us).WithInitialOption(us)),
			slack.NewInputBlock("to", plain("To"), nil, slack.NewCheckboxGroupsBlockElement("v", eu, us)).WithOptional(true),
		}}}
		open := func(trigger string) error { _, err := w.api.OpenView(trigger, form); return err }
		old := trigger()
		w.refused(open(old), "invalid_blocks")
		form.Submit = plain("Run")
		time.Sleep(4 * time.Second)
		w.refused(open(old), "expired_trigger_id")
		fresh := trigger()
		w.must(open(fresh))
		w.refused(open(fresh), "exchanged_trigger_id")

		modal, _ := w.Modal(ana)
		w.equal(modal.Fields[1].Initial, "America")
		_, err := w.Submit(ana, modal, nil)
		w.refused(err, `"Day": is required`)
		b.replies <- slack.NewErrorsViewSubmissionResponse(map[string]string{"day": "Too early"})
		problems, err := w.Submit(ana, modal, map[string]string{"Day": "1999-01-01", "To": "Europe, us"})
		w.must(err)
		state := next[slack.InteractionCallback](b).View.State.Values
		_, isOpen := w.Modal(ana)
		w.equal([]any{problems["Day"], isOpen, state["day"]["v"].SelectedDate, state["from"]["v"].SelectedOption.Value, len(state["to"]["v"].SelectedOptions)},
			[]any{"Too early", true, "1999-01-01", "us", 2})
		_, err = w.Submit(ana, modal, map[string]string{"Day": "2027-01-01"})
		w.must(err)
		_, isOpen = w.Modal(ana)
		w.equal(isOpen, false)
		w.violated("needs submit")
	})
}

func TestSocketLife(t *testing.T) {
	inBubble(t, func(w *world) {
		w.socketBot(&websocket.Dialer{NetDialContext: w.network.DialContext})
		say := func() error { _, err := w.Say(ana, ops, "", "hi"); return err }
		time.Sleep(time.Hour)
		w.equal(w.Calls("apps.connections.open"), 1)
		w.RefreshSocket()
		w.must(say())
		w.equal(w.Calls("apps.connections.open"), 2)

		w.GoSilent()
		w.refused(say(), "no working socket")
		w.equal(w.Sockets(), 1)
		time.Sleep(time.Minute)
		w.equal(w.Sockets(), 0)
		w.Recover()
		time.Sleep(10 * time.Minute)
		w.must(say())
		w.violated()

		// slack-go drops an event it does not know without an ack.
		w.equal(errors.Is(w.SendEvent(`{"type":"novelty"}`), fakeslack.ErrNoAck), true)
		w.violated("novelty: not acknowledged")
	})
}
