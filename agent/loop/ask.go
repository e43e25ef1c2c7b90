package loop

import (
	"context"
	"fmt"
	"strings"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/guardrails"
)

// ask returns the model's next message, from the journal if it is there. A reply
// that fails the check is not journalled, so that a retry of the step asks again.
func (a *agent) ask(ctx context.Context, model *models.Session, request llm.Request, check func(llm.Reply) error) (llm.Message, error) {
	a.replies++
	key := fmt.Sprintf(replyKey, a.replies)
	var reply llm.Reply
	replayed, err := a.call.Host.Load(key, &reply)
	if replayed {
		a.record.replayed(len(a.record.entries))
	} else if err == nil {
		if err = a.record.publish(a.call.Host); err == nil {
			reply, err = model.Complete(ctx, request)
		}
	}
	a.used.tokens += reply.Usage.Total()
	a.sources = append(a.sources, reply.Sources...)
	if err == nil && check != nil {
		err = check(reply)
	}
	if err == nil && !replayed {
		err = a.call.Host.Save(key, reply)
	}
	if err != nil {
		return llm.Message{}, err
	}
	if reply.Stop == llm.Truncated {
		a.note(observed, "The model's reply was cut off at the limit on one response.")
	}
	return reply.Message, a.limits.overBudget(a.used)
}

// answers refuses a reply with which the work can neither go on nor end.
func answers(reply llm.Reply) error {
	switch said := reply.Message; {
	case reply.Stop == llm.Refused:
		return guardrails.Errorf(guardrails.Forbidden, "The model declined the task. %s", clip(said.Text, maxLineBytes))
	case len(said.Calls) > 0 || strings.TrimSpace(said.Text) != "":
		return nil
	case reply.Stop == llm.Truncated:
		return guardrails.Errorf(guardrails.BudgetExceeded,
			"The model reached the limit on one response before it said anything. Raise maxTokens, or the policy's maxTokensPerResponse.")
	}
	return guardrails.Errorf(guardrails.UpstreamLLM, "The model's answer was empty.")
}
