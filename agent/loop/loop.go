package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// The journal's keys. Replies are numbered from 1.
const (
	openingKey    = "opening"
	replyKey      = "reply-%d"
	transcriptKey = "transcript"
)

// agent is one attempt at the step.
type agent struct {
	options
	call  action.Call
	scope string
	// The reviewer is the worker without web search, for the requests that have no tools.
	worker, reviewer *models.Session
	course
}

// course is how far the work has got. All of it follows from the step's
// arguments and its journal, and it holds none of the former, which may be secret.
type course struct {
	prompt   llm.Message
	offers   []offer
	messages []llm.Message
	// calls are those of the last reply, of which the first `made` are over.
	calls   []llm.Call
	made    int
	record  record
	used    progress
	replies int
	reviews int

	stopped    stop
	sources    []llm.Source
	structured data.Object
}

// opening is what the agent starts from. It is journalled because it could be
// different by the time that the step goes on.
type opening struct {
	Offers []offer       `json:"offers,omitempty"`
	Past   []llm.Message `json:"past,omitempty"`
	Prompt string        `json:"prompt"`
}

func (a *agent) run(ctx context.Context) error {
	if a.messages == nil {
		start, err := a.open(ctx)
		if err != nil {
			return err
		}
		a.prompt = llm.Message{Role: llm.User, Text: start.Prompt}
		a.offers, a.messages = start.Offers, append(slices.Clip(start.Past), a.prompt)
		a.note(prompted, start.Prompt)
	}
	result, err := a.work(ctx)
	if err == nil {
		a.note(resolved, result)
		err = a.structure(ctx)
	}
	if _, isVerdict := guardrails.AsError(err); err != nil && !isVerdict {
		return err
	}
	// A reply in the thread can go on from a failure too.
	if err := cmp.Or(err, a.call.Host.Save(transcriptKey, keepsake(a.call.Host.Mask(a.goal), a.messages))); err != nil {
		return err
	}
	if err := a.record.publish(a.call.Host); err != nil {
		return err
	}
	return a.worker.Remember(ctx, a.prompt, llm.Message{Role: llm.Assistant, Text: result})
}

func (a *agent) open(ctx context.Context) (start opening, err error) {
	host := a.call.Host
	if found, err := host.Load(openingKey, &start); found || err != nil {
		return start, err
	}
	if start.Offers, err = gather(ctx, host, a.grants, a.scope != ""); err != nil {
		return start, err
	}
	if a.call.FollowUp != "" {
		if _, err := host.Recall(transcriptKey, &start.Past); err != nil {
			return start, err
		}
	}
	start.Prompt = a.call.FollowUp
	if len(start.Past) == 0 {
		if start.Past, err = a.worker.History(ctx); err != nil {
			return start, err
		}
		if start.Prompt = a.goal; a.call.FollowUp != "" {
			start.Prompt += "\n\n" + a.call.FollowUp
		}
	}
	start.Prompt = host.Mask(start.Prompt)
	return start, host.Save(openingKey, start)
}

// work goes round until there is an answer that passes review, or a reason to stop.
func (a *agent) work(ctx context.Context) (result string, err error) {
	for {
		if err := a.act(ctx); err != nil {
			return "", err
		}
		if a.stopped = a.limits.beforeRound(a.used); a.stopped != (stop{}) {
			return a.resolve(ctx)
		}
		a.used.iterations++
		said, err := a.ask(ctx, a.worker, a.round(), answers)
		if err != nil {
			return "", err
		}
		a.messages = append(a.messages, said)
		if len(said.Calls) > 0 {
			a.note(thought, said.Text)
			a.expect(said.Calls)
			continue
		}

		a.used.steps++
		shortfall, err := a.review(ctx)
		if err != nil {
			a.note(thought, said.Text)
			return "", err
		}
		if shortfall == "" {
			return said.Text, nil
		}
		a.note(thought, said.Text)
		a.note(observed, "Review: "+shortfall)
		a.messages = append(a.messages, llm.Message{Role: llm.User, Text: fmt.Sprintf(reviewFeedback, shortfall)})
	}
}

// resolve gets the best answer that there is without more tools.
func (a *agent) resolve(ctx context.Context) (string, error) {
	stopped := "Stopped, because " + a.stopped.why + "."
	a.note(observed, stopped)
	request := a.aside(fmt.Sprintf(resolutionPrompt, a.stopped.why))
	said, err := a.ask(ctx, a.reviewer, request, nil)
	if err != nil {
		return "", err
	}
	result := cmp.Or(strings.TrimSpace(said.Text), stopped) // it may have done nothing but ask for another tool
	a.messages = append(a.messages, request.Messages[len(a.messages)], llm.Message{Role: llm.Assistant, Text: result})
	return result, nil
}

// structure puts the outcome in the author's fields. The model can mend one bad answer.
func (a *agent) structure(ctx context.Context) error {
	if a.fields == nil {
		return nil
	}
	read := func(reply llm.Reply) (err error) {
		a.structured, err = a.fields.Read([]byte(reply.Message.Text))
		return err
	}
	prompt := fmt.Sprintf(structurePrompt, a.fields.Schema())
	said, err := a.ask(ctx, a.reviewer, a.aside(prompt), nil)
	if err != nil {
		return err
	}
	if fault := read(llm.Reply{Message: said}); fault != nil {
		_, err = a.ask(ctx, a.reviewer, a.aside(prompt+fmt.Sprintf(structureRetry, fault)), read)
	}
	return err
}

// aside is a question about the work so far, without tools.
func (a *agent) aside(question string) llm.Request {
	request := a.request()
	request.Messages = append(slices.Clip(a.messages), llm.Message{Role: llm.User, Text: question})
	return request
}

func (a *agent) round() llm.Request {
	request := a.request()
	for _, o := range a.offers {
		request.Tools = append(request.Tools, llm.Tool{Name: o.Alias, Description: o.Description, Parameters: o.Schema})
	}
	return request
}

func (a *agent) request() llm.Request {
	return llm.Request{System: a.system, Messages: a.messages, MaxTokens: a.maxTokens, Temperature: &a.temperature}
}

// note adds text to the record.
func (a *agent) note(k kind, text string) {
	if text != "" {
		a.add(entry{Kind: k, Text: a.call.Host.Mask(text)})
	}
}

func (a *agent) add(e entry) {
	e.Iterations, e.Tokens = a.used.iterations, a.used.tokens
	a.record.entries = append(a.record.entries, e)
}
