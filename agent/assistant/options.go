package assistant

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubbub/agent/fill"
	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// listed returns the automation's inputs with the live options that these values allow.
func (t *turn) listed(a *spec.Automation, channel string, values data.Object) ([]input.Spec, error) {
	inputs, err := t.Hub.LiveInputsIn(t.ctx, channel, t.who.Person, a, values)
	err = t.Hub.Audit.Refusal(t.ctx, t.who.Sign(audit.Entry{Automation: a.ID}), err)
	if refusal, ok := guardrails.AsError(err); ok && refusal.Retryable { // the person hears at once, not after a minute of tries
		return nil, guardrails.Errorf(guardrails.Conflict, "%s", refusal.Message)
	}
	return inputs, err
}

// readLive reads text against the live lists. A value may decide a later list,
// so it reads again for as long as the lists change.
func (t *turn) readLive(d *draft, a *spec.Automation, text string, read func(fill.Request) fill.Result) (fill.Result, error) {
	request := t.fillRequest(a, text)
	found := read(request)
	for range a.Inputs {
		values := data.Object{}
		maps.Copy(values, d.Inputs)
		maps.Copy(values, found.Values)
		inputs, err := t.listed(a, d.Request.Channel, values)
		if err != nil || slices.EqualFunc(inputs, request.Inputs, func(x, y input.Spec) bool { return slices.Equal(x.Options, y.Options) }) {
			return found, err
		}
		request.Inputs = inputs
		found = read(request)
	}
	return found, nil
}

// settledByOptions reports whether search is unsure of its best match only because of
// a word that is a live option, as "billing" is in "restart the billing service".
func (t *turn) settledByOptions(reading Reading, d *draft) bool {
	if reading.Certain || reading.Close == 0 || !slices.ContainsFunc(reading.Ranked[0].Inputs, input.Spec.Unlisted) {
		return false
	}
	a, rest := reading.Ranked[0], strings.ToLower(t.message.Text)
	found, err := t.readLive(d, a, t.message.Text, fill.Sentence)
	for _, in := range a.Inputs {
		if option, ok := found.Values[in.Name].(string); ok && in.Unlisted() {
			rest = strings.Replace(rest, strings.ToLower(option), "", 1)
		}
	}
	return err == nil && find(t.Hub.Catalog, t.visible(), rest).Automation() == a // a failure is told if they choose it
}

// catchUp returns the draft's inputs with their live options. The request is read
// once more for each list that could not be fetched when it was made.
func (t *turn) catchUp(d *draft, a *spec.Automation) ([]input.Spec, error) {
	for {
		inputs, err := t.listed(a, d.Request.Channel, d.Inputs)
		i := slices.IndexFunc(inputs, func(in input.Spec) bool {
			return in.Source != nil && !in.Unlisted() && !slices.Contains(d.Listed, in.Name)
		})
		if i < 0 {
			return inputs, err
		}
		name, request := inputs[i].Name, t.fillRequest(a, d.Request.Text)
		d.Listed, request.Inputs = append(d.Listed, name), inputs
		if _, given := d.Inputs[name]; !given {
			found := fill.Sentence(request)
			maps.DeleteFunc(found.Values, func(other string, _ any) bool { return other != name })
			d.take(fill.Result{Values: found.Values, Problems: slices.DeleteFunc(found.Problems, func(p input.Problem) bool { return p.Name != name })})
		}
	}
}

// narrow asks again, among the options that have the message in them. It reports false if none has.
func (t *turn) narrow(a *spec.Automation, in input.Spec) bool {
	typed := plainly(t.message.Text)
	fragment, all := input.Fold(typed), len(in.Options)
	if _, err := in.Parse(typed, input.Context{}); err == nil || fragment == "" {
		return false
	}
	fragment = strings.TrimPrefix(fragment, "-") // Fold's mark before a number
	in.Options = slices.DeleteFunc(slices.Clone(in.Options), func(option string) bool { return !strings.Contains(input.Fold(option), fragment) })
	if len(in.Options) > 0 {
		t.askFor(t.draft, a, in, []string{fmt.Sprintf("“%s” is in %d of %d.", typed, len(in.Options), all)}, nil)
	}
	return len(in.Options) > 0
}
