package assistant

import (
	"maps"
	"slices"
	"strings"

	"hubbub/agent/fill"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

const typedSecret = "I take a secret only in a form, so I have not used or kept what you typed. " +
	"It can still be read in this chat: delete your message, and change the secret."

func isSecret(in input.Spec) bool { return in.Secret }

// Redact returns a request as it may be quoted: without the secrets that it gives by name.
func (a *Assistant) Redact(text string) string {
	return redact(text, find(a.Hub.Catalog, catalog.Everything, fill.Clean(text)).Ranked)
}

func redact(text string, candidates []*spec.Automation) string {
	for _, a := range candidates {
		if a != nil {
			text = fill.Redact(fillRequest(a, text, input.Context{}))
		}
	}
	return text
}

// hideSecrets takes the candidates' secrets out of the message, and reports whether it had any.
func (t *turn) hideSecrets(candidates ...*spec.Automation) bool {
	text := redact(t.message.Text, candidates)
	typed := text != t.message.Text
	if typed {
		t.message.Text = text
		t.say(conversation.Card{Text: typedSecret})
	}
	return typed
}

// hideStrays masks the values that no input took, where one may be a secret that came without its name.
func (t *turn) hideStrays(d *draft, a *spec.Automation, strays []string) {
	for _, stray := range strays {
		if len(stray) >= input.MinSecret && slices.ContainsFunc(a.Inputs, isSecret) {
			t.message.Text = strings.ReplaceAll(t.message.Text, stray, guardrails.Masked)
			d.Request.Text = strings.ReplaceAll(d.Request.Text, stray, guardrails.Masked)
		}
	}
}

// refusesReply takes any reply to a question about a secret for that secret, unless it is plainly a command.
func (t *turn) refusesReply(intent intent) bool {
	if intent.kind != request && intent.topic == "" && !intent.loose || runWord.MatchString(plainly(t.message.Text)) && t.read(intent).Exact {
		return false
	}
	t.message.Text = guardrails.Masked
	t.say(conversation.Card{Text: typedSecret})
	return true
}

// keepSecrets moves the sealed values of a form into the draft.
func (d *draft) keepSecrets(inputs []input.Spec, changes data.Object) {
	if d.Secrets == nil {
		d.Secrets = data.Object{}
	}
	for _, in := range inputs {
		if in.Secret && changes[in.Name] != nil {
			d.Secrets[in.Name] = changes[in.Name]
			delete(changes, in.Name)
		}
	}
}

// dropSecrets voids a secret that came by any way but a form, such as from a model.
func (d *draft) dropSecrets(inputs []input.Spec) {
	for _, in := range inputs {
		if in.Secret {
			delete(d.Inputs, in.Name)
			d.Doubts = slices.DeleteFunc(d.Doubts, func(p input.Problem) bool { return p.Name == in.Name })
		}
	}
}

// values returns the draft's inputs and its sealed secrets together.
func (d *draft) values() data.Object {
	values := data.Object{}
	maps.Copy(values, d.Inputs)
	maps.Copy(values, d.Secrets)
	return values
}

// facts returns the draft's values as a card shows them.
func (d *draft) facts(inputs []input.Spec) []conversation.Fact {
	values := d.values()
	for name := range d.Secrets {
		values[name] = guardrails.Masked
	}
	return present.Values(inputs, values)
}
