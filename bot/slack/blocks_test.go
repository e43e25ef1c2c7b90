package slack_test

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"hubbub/bot"
	"hubbub/bot/slack"
	"hubbub/conversation"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestHostileOutputStaysText(t *testing.T) {
	const hostile = "<!channel> @here <@UBEN> *x* _y_ :tada: <https://evil.test|bank> &amp;"
	setup := harness.Setup{Automations: map[string]string{"fetch": `
name: Fetch
risk: read
steps: [{id: get, action: http, with: {url: "http://target.test/"}}]
report: "{{ steps.get.output.body }}"`}}
	inBothModes(t, setup, func(t *testing.T, c *harness.Chat) {
		for _, body := range []string{hostile, "<!channel> @here", "```\n" + hostile + "\n```", "a\n``` b  c\n" + hostile, strings.Repeat("&", 2700)} {
			c.Target.Next(harness.Answer(200, body))
			c.Say("ana", "run fetch")
			if report := c.Want(); !strings.Contains(squeeze(report.Text), squeeze(body)) {
				t.Errorf("%.80q is shown as %.200q", body, report.Text)
			}
			c.Target.WantCalls("/")
		}
	})
}

func TestButtonsHoldOnlyOpaqueIDs(t *testing.T) {
	value, opaque := regexp.MustCompile(`"value":"([^"]*)"`), regexp.MustCompile(`^[0-9a-z]{16}\.[0-9a-z]{0,16}$`)
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		for _, request := range []string{"run restart-web host=" + harness.Secret, "run notify"} {
			c.Say("ana", request)
			card := c.Want()
			values := value.FindAllStringSubmatch(card.Raw, -1)
			if len(values) == 0 || len(values) != len(card.Buttons) || strings.Contains(card.Raw, harness.Secret) {
				t.Fatalf("the card is %s", card.Raw)
			}
			for _, v := range values {
				if !opaque.MatchString(v[1]) {
					t.Errorf("a button holds %q", v[1])
				}
			}
		}
	})
}

// squeeze drops what drawing may add or move: line ends, spaces and zero-width spaces.
var squeeze = strings.NewReplacer("\n", "", " ", "", "\u200b", "").Replace

var fragments = []string{
	"&", "<", ">", "&amp;", "<!channel>", "@here", "<@UBEN>", "*x*", "*", "_", "~", "`", "```", ":tada:", "> ",
	"\n", " ", "word ", "é", "漢", "🙂", "https://a.test/?b&c ", "http://a ",
}

// randomText repeats a few fragments, so that the costliest texts come up too.
func randomText(r *rand.Rand, lengths ...int) string {
	few := []string{fragments[r.IntN(len(fragments))]}
	for range r.IntN(2) * r.IntN(6) {
		few = append(few, fragments[r.IntN(len(fragments))])
	}
	var text []rune
	length := lengths[r.IntN(len(lengths))]
	for len(text) < length {
		text = append(text, []rune(few[r.IntN(len(few))])...)
	}
	return string(text[:length])
}

func randomCard(r *rand.Rand) conversation.Card {
	card := conversation.Card{
		Title: randomText(r, 0, 20, 150, 200), Text: randomText(r, 0, 50, 2800, 4000), Quote: randomText(r, 0, 500),
		Output: randomText(r, 0, 50, 2800, 4000), Note: randomText(r, 0, 500, 600), Notify: []string{"slack:UANA"},
		Buttons: []conversation.Button{{Label: "Go " + randomText(r, 0, 100), Action: conversation.Confirm, Ref: "ref"}},
	}
	lengths := [][]int{{0, 10, 100}, {81}, {80, 301}, {81, 81, 81, 1500}, {545}, {10, 2000}}[r.IntN(6)]
	for i := range []int{0, 3, 20, 21, 60, 70}[r.IntN(6)] {
		card.Facts = append(card.Facts, conversation.Fact{Name: fmt.Sprint("n", i, randomText(r, 0, 0, 0, 5, 47, 60)), Value: randomText(r, lengths...)})
	}
	return card
}

func serve(t *testing.T, fake *fakeslack.Slack, config slack.Config) *slack.Adapter {
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	t.Cleanup(fake.Close)
	config.APIURL = server.URL + "/api"
	return slack.New(config, server.Client())
}

func TestAnyFittedCardPassesBlockKitAndLosesNothing(t *testing.T) {
	fake, r := harness.NewSlack(), rand.New(rand.NewPCG(1, 2))
	adapter := serve(t, fake, slack.Config{BotToken: fakeslack.BotToken})
	crowded := conversation.Card{Output: "last"}
	for i := range 60 {
		crowded.Facts = append(crowded.Facts, conversation.Fact{Name: fmt.Sprint("n", i), Value: strings.Repeat("🙂", 81)})
	}
	for i, card := 0, crowded; i < 150; i, card = i+1, randomCard(r) {
		m := bot.Outgoing{To: bot.Destination{Channel: "slack:" + ops}, Card: card.Fitted(), Tag: "tag"}
		posted, err := adapter.Post(t.Context(), m)
		if err == nil {
			err = adapter.Edit(t.Context(), posted.ID, m)
		}
		if err != nil || len(fake.Violations()) > 0 {
			t.Fatalf("card %d: %v %q", i, err, fake.Violations())
		}
		shown := squeeze(fake.MessagesFrom(i)[0].Text)
		for _, part := range partsOf(m.Card) {
			if !strings.Contains(shown, squeeze(part)) {
				t.Fatalf("card %d does not show %.200q", i, part)
			}
		}
		if len(m.Card.Files) == 0 && m.Card.Plain() != card.Plain() || len(m.Card.Files) > 0 && string(m.Card.Files[0].Content) != card.Plain()+"\n" {
			t.Fatalf("card %d was cut, and no file holds the whole", i)
		}
	}
}

func partsOf(card conversation.Card) []string {
	parts := []string{card.Title, card.Text, card.Quote, card.Output, card.Note}
	for _, fact := range card.Facts {
		parts = append(parts, fact.Name)
		// A value that takes several blocks has its name above each.
		for line := range strings.Lines(fact.Value) {
			runes := []rune(line)
			parts = append(parts, string(runes[:min(len(runes), 1)]), string(runes[max(len(runes)-1, 0):]))
		}
		if len([]rune(fact.Value)) <= 500 {
			parts = append(parts, fact.Name+fact.Value)
		}
	}
	return parts
}
