package engine

import (
	"maps"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// A run's own secrets are its `secret` inputs and the output of its `sensitive`
// steps. They are kept sealed, in one record that goes when the run ends.

func secretsKey(id string) string { return run.JournalKey(id, "secrets") }

func inputSecret(name string) string { return "inputs." + name }
func stepSecret(id string) string    { return "steps." + id }

// knowing returns the engine as it is for one run: it can fill in these secrets, and masks them.
func (e *Engine) knowing(secrets data.Object) *Engine {
	if len(secrets) == 0 {
		return e
	}
	var texts []string
	for _, leaf := range secrets.Leaves() {
		if text := data.Text(leaf.Value); len(text) >= 4 && leaf.Value != true && leaf.Value != false {
			texts = append(texts, text)
		}
	}
	informed, gate := *e, *e.Gate
	gate.Masker = e.Gate.Masker.With(texts...)
	informed.Gate, informed.Audit.Masker, informed.known = &gate, gate.Masker, data.Object{}
	maps.Copy(informed.known, e.known)
	maps.Copy(informed.known, secrets)
	return &informed
}

// confided is knowing for the secrets that a run has in the store.
func (e *Engine) confided(tx *store.Tx, r *run.Run) (*Engine, error) {
	if !r.HasSecrets {
		return e, nil
	}
	var sealed string
	if _, err := tx.Get(secretsKey(r.ID), &sealed); err != nil {
		return nil, err
	}
	opened, err := e.Vault.Open(sealed)
	secrets, ok := opened.(map[string]any)
	if err != nil || !ok {
		return nil, guardrails.Errorf(guardrails.Configuration, "The run's secret values cannot be read. The store's key file may have been lost.")
	}
	return e.knowing(secrets), nil
}

// keepSecrets stores all that the engine knows of the run's secrets.
func (e *Engine) keepSecrets(tx *store.Tx, r *run.Run) error {
	if len(e.known) == 0 {
		return nil
	}
	sealed, err := e.Vault.Seal(e.known)
	tx.Put(secretsKey(r.ID), sealed)
	r.HasSecrets = true
	return err
}

// openInputs unseals the values given for secret inputs, and returns them apart as well.
func (e *Engine) openInputs(a *spec.Automation, given data.Object) (opened, secrets data.Object, err error) {
	opened, secrets = maps.Clone(given), data.Object{}
	for name, value := range given {
		if in, ok := a.SecretInput(name); ok && value != nil {
			if opened[name], err = e.Vault.Open(value); err != nil {
				return nil, nil, guardrails.Errorf(guardrails.Validation, "%s: %v.", name, err)
			}
			secrets[inputSecret(in.Name)] = opened[name]
		}
	}
	return opened, secrets, nil
}

// VetValue refuses a configured secret as the value of an ordinary input, which is
// recorded and shown. It refuses the dots that stand for one too, so no step gets those.
func (e *Engine) VetValue(in input.Spec, value any) error {
	if in.Secret || in.Type == input.Choice || !strings.Contains(e.mask(data.Text(value)), guardrails.Masked) {
		return nil
	}
	return errLeak
}

var errLeak = guardrails.Errorf(guardrails.Validation,
	"That value has a secret in it, and this input is recorded and shown. Give another, or have the automation take it from `secrets` or a secret input.")

// dropLeaks takes out of given what VetValue refuses.
func (e *Engine) dropLeaks(a *spec.Automation, given data.Object) (leaks []input.Problem) {
	for _, name := range given.Names() {
		if in, unknown := input.Find(a.Inputs, name); unknown == nil && e.VetValue(in, given[name]) != nil {
			delete(given, name)
			leaks = append(leaks, input.Problem{Name: in.Name, Message: errLeak.Message})
		}
	}
	return leaks
}

// concealed returns the values with each secret input's replaced by what hide makes of it.
func concealed(a *spec.Automation, values data.Object, hide func(any) any) data.Object {
	values = maps.Clone(values)
	for name, value := range values {
		if _, secret := a.SecretInput(name); secret && value != nil {
			values[name] = hide(value)
		}
	}
	return values
}

func dots(any) any { return guardrails.Masked }

// confide makes a sensitive step's output a secret of the run, and returns what
// may be recorded of it.
func (s *stint) confide(id string, output data.Object) (data.Object, error) {
	shown, hidden := data.Object{}, data.Object{}
	for name, value := range output {
		switch name {
		case "exitCode", "status", "truncated":
			shown[name] = value
		case "headers": // hidden, but "application/json" is no secret to mask elsewhere
			shown[name] = guardrails.Masked
		default:
			shown[name], hidden[name] = guardrails.Masked, value
		}
	}
	s.Engine = s.knowing(data.Object{stepSecret(id): map[string]any(hidden)})
	return shown, s.keepSecrets(s.tx, s.run)
}

// post journals a step's message. A private one may hold the run's own secrets,
// which is how they reach the requester, and then waits sealed.
func (s *stint) post(tx *store.Tx, r *run.Run, post *action.Post) (err error) {
	if post == nil {
		return nil
	}
	masked := action.Post{Text: s.mask(post.Text), Channel: post.Channel, Private: post.Private}
	if revealed := s.root.mask(post.Text); post.Private && revealed != masked.Text {
		masked.Sealed, err = s.Vault.Seal(revealed)
	}
	for _, file := range post.Files {
		masked.Files = append(masked.Files, action.File{Name: file.Name, Content: []byte(s.mask(string(file.Content)))})
	}
	r.AddPost(tx, masked)
	tx.Wake(run.ChangedJob, r.ID, time.Now())
	return err
}
