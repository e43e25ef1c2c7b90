package fakeslack_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/memnet"
)

const ana, ben, eve, ops = "U0ANA", "U0BEN", "U0EVE", "C0OPS"

type world struct {
	*testing.T
	*fakeslack.Slack
	network *memnet.Network
	client  *http.Client
	api     *slack.Client
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, Slack: fakeslack.New()}
	t.Cleanup(w.Close)
	w.AddUser(fakeslack.User{ID: ana, Name: "ana", Email: "ana@example.com"})
	w.AddUser(fakeslack.User{ID: ben, Name: "ben", Guest: true})
	w.AddUser(fakeslack.User{ID: eve, Name: "eve", External: true})
	w.AddChannel(fakeslack.Channel{ID: ops, ExtShared: true})
	return w
}

func (w *world) connect(base string, client *http.Client) {
	w.SetBaseURL(base)
	w.client = client
	w.api = slack.New(fakeslack.BotToken, slack.OptionAPIURL(base+"/api/"),
		slack.OptionHTTPClient(client), slack.OptionAppLevelToken(fakeslack.AppToken))
}

func inBubble(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.network = memnet.New()
		w.network.Serve(t, "slack.test:80", w.Slack)
		w.connect("http://slack.test", w.network.Client())
		test(w)
	})
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Errorf("got %#v, want %#v", got, want)
	}
}

func (w *world) refused(err error, want string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.Errorf("got error %v, want %q", err, want)
	}
}

func (w *world) violated(want ...string) {
	w.Helper()
	got := w.Violations()
	if len(got) != len(want) {
		w.Fatalf("violations = %q, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) {
			w.Errorf("violation %q does not mention %q", got[i], want[i])
		}
	}
}

func (w *world) post(channel, text string, options ...slack.MsgOption) (ts string, err error) {
	_, ts, err = w.api.PostMessage(channel, append(options, slack.MsgOptionText(text, false))...)
	return ts, err
}

func plain(text string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: "plain_text", Text: text}
}

func mrkdwn(text string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: "mrkdwn", Text: text, Verbatim: true}
}

func TestBlockKitRules(t *testing.T) {
	text := func(n int) string { return fmt.Sprintf(`{"type":"plain_text","text":%q}`, strings.Repeat("é", n)) }
	actions := func(elements string) string { return `{"type":"actions","elements":[` + elements + `]}` }
	option := func(value string) string { return `{"text":` + text(1) + `,"value":"` + value + `"}` }
	button := `{"type":"button","action_id":"a","text":` + text(75) + `}`
	for _, c := range []struct {
		blocks, violation string
		shown             bool
	}{
		{`{"type":"section","text":` + text(3000) + `},` + actions(button), "", true},
		{`{"type":"section","text":` + text(3001) + `}`, "blocks[0].text.text: has 3001 characters", false},
		{`{"type":"section","text":` + text(0) + `}`, "has 0 characters", false},
		{`{"type":"section"}`, "needs text or fields", false},
		{`{"type":"header","text":` + text(151) + `}`, "has 151 characters", false},
		{strings.Repeat(`{"type":"divider"},`, 50) + `{"type":"divider"}`, "has 51 items", false},
		{`{"type":"divider","block_id":"b"},{"type":"divider","block_id":"b"}`, `block_id "b" is used twice`, false},
		{`{"type":"banner"}`, "unknown block type", false},
		{actions(button + "," + button), `action_id "a" is used twice`, false},
		{actions(`{"type":"slider"}`), `"slider" is not allowed`, false},
		{actions(`{"type":"datepicker","initial_date":"2027-02-30"}`), "not a YYYY-MM-DD date", false},
		{actions(`{"type":"static_select","options":[` + option("a") + `],"initial_option":` + option("b") + `}`), "not among the options", false},
		{`{"type":"section","text":{"type":"mrkdwn","text":"hi"}}`, "without verbatim", true},
		{`{"type":"context","elements":[{"type":"mrkdwn","text":"<!here>","verbatim":true}]}`, "unescaped <!here>", true},
	} {
		inBubble(t, func(w *world) {
			resp, err := w.client.PostForm("http://slack.test/api/chat.postMessage",
				url.Values{"token": {fakeslack.BotToken}, "channel": {ops}, "blocks": {"[" + c.blocks + "]"}})
			w.must(err)
			w.must(resp.Body.Close())
			w.equal(len(w.Messages()) == 1, c.shown)
			if c.violation == "" {
				w.violated()
			} else {
				w.violated(c.violation)
			}
		})
	}
}

func TestOnlyTheBotsOwnMistakesAreViolations(t *testing.T) {
	inBubble(t, func(w *world) {
		w.AddChannel(fakeslack.Channel{ID: "C0OPEN", WithoutBot: true})
		w.AddChannel(fakeslack.Channel{ID: "C0SHUT", WithoutBot: true, Private: true})
		_, err := w.post("C0OPEN", "hi")
		w.refused(err, "not_in_channel")
		_, err = w.post("C0SHUT", "hi")
		w.refused(err, "channel_not_found")
		_, _, _, err = w.api.UpdateMessage(ops, "1.000000", slack.MsgOptionText("hi", false))
		w.refused(err, "message_not_found")
		_, err = slack.New("xoxb-wrong", slack.OptionAPIURL("http://slack.test/api/"), slack.OptionHTTPClient(w.client)).AuthTest()
		w.refused(err, "invalid_auth")
		w.violated()

		long := strings.Repeat("x", 4001)
		ts, err := w.post(ops, long)
		w.must(err)
		_, _, _, err = w.api.UpdateMessage(ops, ts, slack.MsgOptionText(long, false))
		w.refused(err, "msg_too_long")
		w.refused(w.api.AddReaction("tada", slack.NewRefToMessage(ops, ts)), "unknown_method")
		w.GrantScopes("chat:write")
		_, err = w.api.GetUserInfo(ana)
		w.refused(err, "missing_scope")
		w.violated("msg_too_long", "unknown_method", "needs users:read")
	})
}

func TestMessagesReadAsPeopleSeeThem(t *testing.T) {
	inBubble(t, func(w *world) {
		ts, err := w.post(ops, "fallback", slack.MsgOptionBlocks(
			slack.NewSectionBlock(mrkdwn("*Ask* <@U0ANA> about <https://a.test|this> &amp;lt;\n```\n*a* &lt;b&gt;\n```"),
				[]*slack.TextBlockObject{mrkdwn("*When*\n0 9 * * *")}, nil),
			slack.NewActionBlock("", slack.NewButtonBlockElement("go", "1", plain("Go")))))
		w.must(err)
		first := w.Messages()[0]
		w.equal(first.Text, "Ask @ana about this &lt;\n*a* <b>\nWhen 0 9 * * *")
		w.equal(first.Buttons, []string{"Go"})
		_, _, _, err = w.api.UpdateMessage(ops, ts, slack.MsgOptionText("done", false))
		w.must(err)
		now := w.Current(first)
		w.equal([]any{now.Raw, now.Edits, len(now.Buttons), len(w.MessagesFrom(1))}, []any{`{"text":"done"}`, 1, 0, 0})
		w.violated()
	})
}

func TestDirectory(t *testing.T) {
	inBubble(t, func(w *world) {
		w.AddGroup(fakeslack.Group{ID: "S0DUTY", Handle: "duty", Members: []string{ben}})
		user, err := w.api.GetUserByEmail("Ana@example.com")
		w.must(err)
		groups, err := w.api.GetUserGroups(slack.GetUserGroupsOptionIncludeUsers(true))
		w.must(err)
		dm, _, _, err := w.api.OpenConversation(&slack.OpenConversationParameters{Users: []string{ana}})
		w.must(err)
		members, _, err := w.api.GetUsersInConversation(&slack.GetUsersInConversationParameters{ChannelID: dm.ID})
		w.must(err)
		w.equal([]any{user.ID, groups[0].Users, dm.ID, members}, []any{ana, []string{ben}, w.DM(ana), []string{ana, fakeslack.BotUserID}})
	})
}

func TestPagingAndMetadata(t *testing.T) {
	inBubble(t, func(w *world) {
		var root string
		for i := range 5 {
			ts, err := w.post(ops, strconv.Itoa(i), slack.MsgOptionMetadata(slack.SlackMetadata{EventType: "card", EventPayload: map[string]any{"n": i}}))
			w.must(err)
			root = ts
		}
		seen, ask := "", &slack.GetConversationHistoryParameters{ChannelID: ops, Limit: 2, Oldest: w.Messages()[0].TS}
		for more := true; more; {
			page, err := w.api.GetConversationHistory(ask)
			w.must(err)
			for _, m := range page.Messages {
				seen += m.Text
				w.equal(len(m.Metadata.EventPayload), 0)
			}
			ask.Cursor, more = page.ResponseMetaData.NextCursor, page.HasMore
		}
		w.equal(seen, "4321")
		_, err := w.post(ops, "reply", slack.MsgOptionTS(root))
		w.must(err)
		thread, _, _, err := w.api.GetConversationReplies(&slack.GetConversationRepliesParameters{ChannelID: ops, Timestamp: root, IncludeAllMetadata: true})
		w.must(err)
		w.equal([]any{len(thread), thread[0].Metadata.EventPayload["n"]}, []any{2, 4.0})
	})
}

func TestFaults(t *testing.T) {
	inBubble(t, func(w *world) {
		const method = "chat.postMessage"
		try := func() error { _, err := w.post(ops, "hi"); return err }
		w.Fail(method, 1, "fatal_error")
		w.refused(try(), "fatal_error")
		w.Fail(method, 1, "503")
		w.refused(try(), "503")
		w.LoseReply(method, 1)
		w.refused(try(), "500")
		w.equal([]int{w.Calls(method), len(w.Messages())}, []int{3, 1})

		w.RateLimit(method, 30*time.Second)
		w.refused(try(), "retry after 30s")
		w.refused(try(), "retry after 30s")
		w.violated()
		time.Sleep(time.Second)
		w.refused(try(), "retry after 29s")
		time.Sleep(29 * time.Second)

		w.EnforceRateTiers()
		for range 5 {
			w.must(try())
		}
		w.refused(try(), "retry after 5s")
		time.Sleep(5 * time.Second)
		w.must(try())
		w.violated("before its Retry-After")
	})
}

func TestFiles(t *testing.T) {
	inBubble(t, func(w *world) {
		upload := slack.UploadFileParameters{Filename: "out put.txt", Content: "hello", FileSize: 5, Channel: ops, ThreadTimestamp: "1.000000"}
		summary, err := w.api.UploadFile(upload)
		w.must(err)
		upload.FileSize = 4
		_, err = w.api.UploadFile(upload)
		w.refused(err, "400")
		w.equal(w.Files(), []fakeslack.File{{Name: "out put.txt", Content: []byte("hello"), Channel: ops, ThreadTS: "1.000000"}})

		info, _, _, err := w.api.GetFileInfo(summary.ID, 0, 0)
		w.must(err)
		var content bytes.Buffer
		w.must(w.api.GetFile(info.URLPrivateDownload, &content))
		w.equal(content.String(), "hello")
		resp, err := w.client.Get(info.URLPrivateDownload)
		w.must(err)
		defer resp.Body.Close()
		w.equal(resp.Header.Get("Content-Type"), "text/html; charset=utf-8")
		w.violated("5 bytes sent, 4 declared", "needs the bot token")
	})
}

// BenchmarkPost should cost the same per post at any -benchtime.
func BenchmarkPost(b *testing.B) {
	fake, network := fakeslack.New(), memnet.New()
	defer fake.Close()
	fake.AddChannel(fakeslack.Channel{ID: ops})
	network.Serve(b, "slack.test:80", fake)
	api := slack.New(fakeslack.BotToken, slack.OptionAPIURL("http://slack.test/api/"), slack.OptionHTTPClient(network.Client()))
	blocks := slack.MsgOptionBlocks(slack.NewSectionBlock(mrkdwn("*Restart* payments?"), nil, nil))
	for b.Loop() {
		if _, _, err := api.PostMessage(ops, blocks); err != nil {
			b.Fatal(err)
		}
	}
}
