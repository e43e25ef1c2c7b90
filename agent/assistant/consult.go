package assistant

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"hubbub/agent/llm"
	"hubbub/conversation"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/spec"
)

const (
	maxRounds      = 4
	maxReplyTokens = 2000
	defaultTimeout = 15 // seconds, for all rounds together
	// After this many failures in a row the model is left alone for a while, so
	// that an outage does not slow every message down.
	maxFailures = 3
	modelRest   = 30 * time.Second
)

const brief = `You are hubbub, a chat-ops bot. If an automation fits the request, call run_automation with the values the user gave; ` +
	`never invent one. Code then asks for missing values and for confirmation. If several fit, ask which; if none does, search in ` +
	`English key words. You cannot run, confirm or approve anything, so never say you have. Answer briefly in plain text, in the user's language.`

// consult asks the model to make something of the message. It reports false if
// the model is absent, down, slow or at a loss: the caller then goes on without it.
func (t *turn) consult(candidates []*spec.Automation, d *draft) (done bool, err error) {
	if t.Model == nil || time.Now().Unix() < t.modelRests.Load() || t.message.Text == "" {
		return false, nil
	}
	history, err := t.recall()
	if err != nil {
		return false, err
	}
	policy, err := t.Hub.Gate.PolicyFor(t.ctx, t.who.Person, t.message.Channel, nil, people.Recent)
	if err != nil {
		return false, err
	}
	s := &session{turn: t, request: d}
	if err := s.prepare(candidates); err != nil {
		return false, err
	}
	request := llm.Request{
		Model: t.Config.Model, System: t.Hub.Masker.Text(s.system(candidates)), Tools: s.tools,
		Messages:  append(history, llm.Message{Role: llm.User, Text: conversation.Clip(t.Hub.Masker.Text(t.message.Text), maxMemory)}),
		MaxTokens: min(maxReplyTokens, int(policy.TokensPerResponse)),
	}
	ctx, cancel := context.WithTimeout(t.ctx, cmp.Or(t.Config.Timeout, defaultTimeout).Seconds())
	defer cancel()
	for round, tokens := 0, 0; round < maxRounds && tokens < int(policy.Tokens); round++ {
		reply, err := t.complete(ctx, request)
		if err != nil {
			return false, t.ctx.Err() // at shutdown, the message waits for the next start
		}
		tokens += reply.Usage.Input + reply.Usage.Output
		if reply.Stop != llm.Calling {
			return s.relay(reply), nil
		}
		request.Messages = append(request.Messages, reply.Message)
		for _, call := range reply.Message.Calls {
			result, err := s.call(call)
			if s.proposed || err != nil {
				return true, err
			}
			result.Role, result.CallID, result.Text = llm.ToolResult, call.ID, t.Hub.Masker.Text(result.Text)
			request.Messages = append(request.Messages, result)
		}
	}
	return false, nil
}

func (t *turn) complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	began := time.Now()
	reply, err := t.Model.Complete(ctx, request)
	if err == nil {
		t.modelFailures.Store(0)
		slog.Info("the model answered", "for", t.who.ID, "inputTokens", reply.Usage.Input, "outputTokens", reply.Usage.Output, "took", time.Since(began))
		return reply, nil
	}
	slog.Warn("the model did not answer, so the assistant goes on without it", "error", err)
	if t.modelFailures.Add(1) >= maxFailures {
		t.modelRests.Store(time.Now().Add(modelRest).Unix())
	}
	return reply, err
}

func (s *session) system(candidates []*spec.Automation) string {
	now := time.Now().In(s.Hub.ZoneOf(s.who.Person))
	lines := []string{brief, s.Config.Instructions, s.Channels[s.message.Channel].Instructions, "Today is " + now.Format("Monday 2006-01-02") + "."}
	if s.request.Automation != "" {
		candidates = []*spec.Automation{s.Hub.Catalog.Get(s.request.Automation)}
		if len(s.request.Inputs) > 0 {
			lines = append(lines, "Values so far: "+conversation.Clip(data.JSON(s.request.Inputs), maxUtterance))
		}
	}
	lines = append(lines, "Automations:", outline(candidates))
	if len(s.runs) > 0 {
		lines = append(lines, "Runs:", s.outlineRuns(s.runs[:min(len(s.runs), 3)]))
	}
	return strings.Join(strings.FieldsFunc(strings.Join(lines, "\n"), func(r rune) bool { return r == '\n' }), "\n")
}

// relay passes on the model's own words, marked as such. What has run is said
// only by cards that are drawn from run records.
func (s *session) relay(reply llm.Reply) (done bool) {
	text := strings.TrimSpace(reply.Message.Text)
	// If code knows the automation and the model found no value, code's own question is the better one.
	settled := s.request.Automation != "" && s.request.Question.ID == "" && !strings.HasSuffix(s.message.Text, "?")
	if text == "" || reply.Stop == llm.Refused || settled {
		return false
	}
	card := conversation.Card{Text: text, Note: "Written by the model. This message ran and changed nothing."}
	if s.consulted != nil {
		card.Note = fmt.Sprintf("%s On record: %s", card.Note, s.present(*s.consulted).Standing())
	}
	s.say(card)
	return true
}
