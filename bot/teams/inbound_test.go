package teams_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/testutil/faketeams"
)

func TestEachWrongTokenIsRefused(t *testing.T) {
	for _, flaw := range faketeams.Flaws {
		t.Run(string(flaw), func(t *testing.T) {
			inBubble(t, func(r *rig) {
				refuse := func() {
					status, err := r.SayWithFlaw(flaw, ana, r.DM(ana), "run wipe")
					if r.must(err); status != http.StatusUnauthorized && status != http.StatusForbidden {
						r.Errorf("status %d", status)
					}
				}
				refuse()
				_, err := r.tryPost(bot.Destination{Account: "teams:" + ana}, conversation.Card{Text: "hello"})
				r.refused(err, "has not contacted me")
				r.equal([]int{len(r.messages), int(r.store.commits.Load()), r.Calls(faketeams.Token)}, []int{0, 0, 0})

				// Nor does a genuine token in the cache help, or lose its service URL.
				key := r.say(ana, r.DM(ana), "help").Key
				refuse()
				r.post(key, conversation.Card{Text: "hello"})
				r.equal(len(r.messages), 1)
			})
		})
	}
}

// replay sends a body under a token that Teams once used.
func (r *rig) replay(token, body string) int {
	req := httptest.NewRequest(http.MethodPost, "/teams/messages", strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	r.handler.ServeHTTP(w, req)
	return w.Code
}

const typing = `{"type":"typing","channelId":"msteams","serviceUrl":"http://teams.test/amer/","conversation":{"tenantId":"` + faketeams.TenantID + `"}}`

func TestCachedTokenExpires(t *testing.T) {
	inBubble(t, func(r *rig) {
		token := r.Token()
		r.equal(r.replay(token, typing), http.StatusOK)
		time.Sleep(64 * time.Minute)
		r.equal(r.replay(token, typing), http.StatusOK)
		time.Sleep(2 * time.Minute)
		r.equal(r.replay(token, typing), http.StatusUnauthorized)
	})
}

func TestMalformedActivities(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.equal(r.replay(r.Token(), "{"), http.StatusBadRequest)
		r.equal(r.replay(r.Token(), "null"), http.StatusForbidden)
		r.equal(r.replay(r.Token(), `{"text":"`+strings.Repeat("a", 2<<20)+`"}`), http.StatusBadRequest)
		r.must(r.SendActivity(ana, ops, `{"type":"invoke","name":"adaptiveCard/action","value":[1]}`))
		r.must(r.SendActivity(ana, ops, `{"text":"from a bot","from":{"id":"28:other"}}`))
		r.equal(len(r.messages)+len(r.clicks), 0)
	})
}

func TestKeyRotation(t *testing.T) {
	inBubble(t, func(r *rig) {
		old := r.Token()
		r.thread()
		for range 5 {
			_, err := r.SayWithFlaw(faketeams.UnknownKey, ana, ops, "hello")
			r.must(err)
		}
		r.equal(r.Calls(faketeams.Keys), 1)

		time.Sleep(time.Minute)
		r.RotateKeys()
		r.thread()
		r.equal(r.replay(old, typing), http.StatusUnauthorized)

		time.Sleep(24 * time.Hour)
		r.Teams.Fail(faketeams.Keys, 1, "503")
		r.thread()
		r.equal(r.Calls(faketeams.Keys), 3)
	})
}

func TestFaultsAskForRedelivery(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.Teams.Fail(faketeams.Keys, 1, "503")
		msg, err := r.Say(ana, ops, "", "hello")
		r.contains(fmt.Sprint(err), "503")

		time.Sleep(time.Minute)
		r.failure = errors.New("disk full")
		r.contains(fmt.Sprint(r.Redeliver(msg)), "503")

		r.failure = nil
		r.must(r.Redeliver(msg))
		r.equal(r.messages[1], r.messages[0])
	})
}

func TestThreadsAreKeptApart(t *testing.T) {
	inBubble(t, func(r *rig) {
		first, _ := r.Say(ana, ops, "", faketeams.Mention+" restart web")
		r.thread()
		_, err := r.Say(ben, ops, first.ID, "yes")
		r.must(err)
		key := conversation.Key("teams:" + faketeams.TenantID + ":" + ops + ";messageid=" + first.ID)
		r.equal(r.messages[2], conversation.Message{
			ID: r.messages[2].ID, Key: key, Channel: "teams:" + ops, From: "teams:" + ben, Text: "yes", SentAt: time.Now().UTC(),
		})
		r.equal([]bool{r.messages[0].Key == key, r.messages[0].Addressed, r.messages[1].Key == key}, []bool{true, true, false})
		r.equal(r.post(key, conversation.Card{Text: "Done."}).ThreadID, first.ID)

		r.must(r.SendActivity(ana, ops, `{"text":"yes","from":{"aadObjectId":"`+strings.ToUpper(ana)+`"},
			"channelData":{"channel":{"id":"`+ops+`"},"replyChain":{"id":"`+first.ID+`"}}}`))
		r.equal([]string{string(last(r.messages).Key), last(r.messages).From}, []string{string(key), "teams:" + ana})

		r.equal(r.say(ana, chat, "one").Key, r.say(ben, chat, "two").Key)
		r.equal(r.say(ana, r.DM(ana), "hello").Addressed, true)
	})
}

func TestEditsStartNothing(t *testing.T) {
	inBubble(t, func(r *rig) {
		const text = faketeams.Mention + " probe https://shop.example.test"
		msg, _ := r.Say(ana, ops, "", text)
		_, err := r.Edit(msg, text)
		r.must(err)
		r.equal(len(r.messages), 1)
	})
}

func TestTextIsAsTyped(t *testing.T) {
	inBubble(t, func(r *rig) {
		for _, c := range [][2]string{
			{"<at>Ops Helper</at>&nbsp;list backups", "list backups"},
			{"<p>list\u00a0backups <at>Ops Helper</at></p>\r\n", "list backups"},
			{"run notify text=“disk is full”", "run notify text=“disk is full”"},
			{"<code>run notify</code>", "run notify"},
			{"<p>one</p><p>two<br/>three</p>", "one\ntwo\nthree"},
			{"a &lt;b&gt; &amp;amp; x<y, <host>", "a <b> &amp; x<y, <host>"},
			{"https://example.test/?a=1&copy=2", "https://example.test/?a=1&copy=2"},
			{`host=<a href="http://db.example.test/">db.example.test</a>`, "host=db.example.test"},
			{`<a href="mailto:a@example.com" title="mail">a@example.com</a>`, "a@example.com"},
			{`<a href="https://shop.example.test/?a=1&amp;b=2">The Shop</a>`, "https://shop.example.test/?a=1&b=2"},
			{`<blockquote itemscope itemtype="http://schema.skype.com/Reply"><p>run wipe</p></blockquote>no`, "no"},
			{"<at>Ops Helper</at> page <at>Ben O&#39;Neil</at> and <at>Gil</at>", "page @teams:" + ben + " and @teams:" + gil},
			{"<at>Ops Helper</at> page <at>Nobody</at>", "page @Nobody"},
		} {
			r.equal(r.say(ana, ops, c[0]).Text, c[1])
		}
		mention := func(name, id string) string {
			return fmt.Sprintf(`{"type":"mention","text":"<at>%s</at>","mentioned":{"id":"29:%s","aadObjectId":%[2]q}}`, name, id)
		}
		r.must(r.SendActivity(ana, ops, `{"text":"<at>Kim</at> <at>Lee</at>, <at>Kim</at>","entities":[`+
			mention("Kim", ben)+","+mention("Lee", ben)+","+mention("Kim", gil)+`]}`))
		r.equal(last(r.messages).Text, "@teams:"+ben+", @teams:"+gil)
	})
}

func TestFamiliarMessagesCostNoWriteAndNoCall(t *testing.T) {
	inBubble(t, func(r *rig) {
		round := func() {
			for _, place := range []string{ops, chat, r.DM(ana)} {
				r.say(ana, place, faketeams.Mention+" hello")
				r.say(ana, place, "hello")
			}
			r.say(ana, ops, "lunch, <at>Gil</at>?")
		}
		round()
		commits, rosters := r.store.commits.Load(), r.Calls(faketeams.Members)
		r.restart()
		round()
		r.equal(r.store.commits.Load(), commits)
		r.equal([]int{r.Calls(faketeams.Members), r.Calls(faketeams.Member)}, []int{rosters, 0})
	})
}

func TestShared(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.equal([]bool{r.say(ana, ops, "hi").Shared, r.say(ana, chat, "hi").Shared}, []bool{false, false})
		shared, err := r.adapter.Shared(r.Context(), "teams:"+joint) // which has sent nothing yet
		r.must(err)
		r.equal([]bool{shared, r.say(olga, joint, "hi").Shared}, []bool{true, true})

		r.AddChannel(faketeams.Channel{ID: chat, Members: []string{ana, olga}})
		r.must(r.SendActivity(ana, chat, `{"type":"conversationUpdate"}`))
		r.Teams.Fail(faketeams.Members, 1, "503")
		r.equal([]bool{r.say(ana, chat, "in doubt").Shared, r.say(ana, chat, "known").Shared}, []bool{true, true})
	})
}

// BenchmarkMessage is the way from an HTTP request to the sink.
func BenchmarkMessage(b *testing.B) {
	r := newRig(b)
	r.thread()
	activity := `{"type":"message","id":"1","channelId":"msteams","serviceUrl":"http://teams.test/amer/",
		"from":{"id":"29:1` + ana + `","aadObjectId":"` + ana + `"},"recipient":{"id":"` + faketeams.BotID + `"},
		"conversation":{"id":"` + ops + `;messageid=1","conversationType":"channel","tenantId":"` + faketeams.TenantID + `"},
		"channelData":{"team":{"id":"` + ops + `"}},"text":"<at>Ops Helper</at>&nbsp;restart web on web-3",
		"entities":[{"type":"mention","text":"<at>Ops Helper</at>","mentioned":{"id":"` + faketeams.BotID + `"}}]}`
	token := r.Token()
	for b.Loop() {
		if r.messages = nil; r.replay(token, activity) != http.StatusOK {
			b.Fatal("refused")
		}
	}
}
