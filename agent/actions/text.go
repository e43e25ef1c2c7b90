package actions

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	defaultCreativity = 100
	summaryPrompt     = "Write a short summary of the key points of the text, in the text's own language. Reply with the summary alone."
	cutOffNote        = "\n\n[Cut off at the token limit.]"
)

var askDescription = action.Description{
	Summary: "Ask a language model a question, or have it write something.",
	Params: []action.Param{
		{Name: "prompt", Required: true, About: "The question or task, with all that the model needs to know."},
		{Name: "conversationKey", AuthorOnly: true, About: "Steps with the same key share one memory."},
		{Name: "shareConversation", Kind: action.Boolean, AuthorOnly: true, About: "Share that memory between requesters."},
		{Name: "creativity", About: "From 0, the most predictable, to 200; 100 by default."},
		maxTokensParam,
		{Name: "webSearch", Kind: action.JSON, AuthorOnly: true, About: "true, or options, to let the model search the web."},
	},
	Outputs: []string{"text", "sources"},
	Gist:    "text",
	Check: func(with data.Object, written bool) error {
		_, err := temperature(known(with, "creativity", written))
		return cmp.Or(err, checkMaxTokens(with, written), models.CheckWebSearch(with["webSearch"]))
	},
}

func temperature(creativity any) (*llm.Temperature, error) {
	percent, err := models.Whole("creativity", creativity, defaultCreativity, 0, 200)
	t := &llm.Temperature{Value: float64(percent) / 100}
	if creativity != nil {
		t.Option = "creativity"
	}
	return t, err
}

func ask(ctx context.Context, session *models.Session, call action.Call) (action.Result, error) {
	prompt, err := needed(call, "prompt")
	if err != nil {
		return action.Result{}, err
	}
	warmth, err := temperature(call.With["creativity"])
	if err != nil {
		return action.Result{}, invalid(err)
	}
	history, err := session.History(ctx)
	if err != nil {
		return action.Result{}, err
	}
	question := llm.Message{Role: llm.User, Text: prompt}
	text, sources, err := write(ctx, session, call, llm.Request{Messages: append(history, question), Temperature: warmth})
	if err != nil {
		return action.Result{}, err
	}
	output := data.Object{"text": text}
	if session.WantsSources() {
		output["sources"] = models.Sources(sources)
	}
	return action.Result{Output: output}, session.Remember(ctx, question, llm.Message{Role: llm.Assistant, Text: text})
}

var summarizeDescription = action.Description{
	Summary: "Summarize a text.",
	Params: []action.Param{
		{Name: "text", Required: true, About: "What to summarize."},
		{Name: "prompt", About: "How to summarize it; by default, briefly and by its key points."},
		maxTokensParam,
	},
	Outputs: []string{"text"},
	Gist:    "text",
	Check:   checkMaxTokens,
}

func summarize(ctx context.Context, session *models.Session, call action.Call) (action.Result, error) {
	text, err := needed(call, "text")
	if err != nil {
		return action.Result{}, err
	}
	request := llm.Request{System: instructions(call, summaryPrompt), Messages: []llm.Message{{Role: llm.User, Text: text}}}
	summary, _, err := write(ctx, session, call, request)
	if err != nil {
		return action.Result{}, err
	}
	return action.Result{Output: data.Object{"text": summary}}, nil
}

// write asks for prose. Its start is of use even if the rest is cut off, so long as it says so.
func write(ctx context.Context, session *models.Session, call action.Call, r llm.Request) (string, []llm.Source, error) {
	reply, err := complete(ctx, session, call, r)
	text := strings.TrimSpace(reply.Message.Text)
	switch {
	case err != nil:
		return "", nil, err
	case reply.Stop == llm.Truncated && text == "":
		return "", nil, cutOff()
	case reply.Stop == llm.Truncated:
		text += cutOffNote
	case reply.Stop == llm.Calling || text == "":
		return "", nil, guardrails.Errorf(guardrails.UpstreamLLM, "The model gave no answer in words. Try again, or choose another model.")
	}
	return text, reply.Sources, nil
}

// quote fits a model's words into an error.
func quote(call action.Call, said string) string {
	return strconv.Quote(conversation.Clip(call.Host.Mask(said), 200))
}
