package console

import (
	"cmp"
	"crypto/rand"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

type catalogPage struct {
	Query       string
	Automations []*spec.Automation
	Paging      paging
}

func (v *visit) showCatalog() error {
	page := catalogPage{Query: strings.TrimSpace(v.r.FormValue("q"))}
	visible, after := v.hub.Visible(v.r.Context(), v.who.Person), v.r.FormValue("after")
	if page.Query != "" {
		page.Automations = v.hub.Catalog.Search(page.Query, pageSize, visible).Ranked
		return v.render(http.StatusOK, "catalog", "Automations", page)
	}
	listed, next := v.hub.Automations(visible, after, pageSize)
	page.Automations, page.Paging = listed, v.paging(next)
	return v.render(http.StatusOK, "catalog", "Automations", page)
}

type automationPage struct {
	*spec.Automation
	Form form
	// Key makes a form that is sent twice start one run.
	Key string
	// Live is set if some options are fetched, and so may change with the other values.
	Live bool
}

func (v *visit) automation() (*spec.Automation, error) {
	a := v.hub.Catalog.Get(v.r.PathValue("id"))
	if a == nil || !v.hub.Visible(v.r.Context(), v.who.Person)(a) {
		return nil, guardrails.Errorf(guardrails.NotFound, "There is no automation %q.", v.r.PathValue("id"))
	}
	return a, nil
}

func (v *visit) showAutomation() error {
	a, err := v.automation()
	if err != nil {
		return err
	}
	defaults := data.Object{}
	for _, in := range a.Inputs {
		defaults[in.Name] = in.Default
	}
	return v.renderAutomation(http.StatusOK, a, defaults.Masked(v.mask), nil, "")
}

func (v *visit) renderAutomation(status int, a *spec.Automation, values data.Object, faults map[string]string, problem string) error {
	inputs, unlisted := v.liveInputs(a, values)
	page := automationPage{Automation: a, Key: rand.Text(), Form: form{Problem: cmp.Or(problem, unlisted)}}
	for _, in := range inputs {
		page.Form.Fields = append(page.Form.Fields, inputField(in, values[in.Name]))
	}
	page.Live = slices.ContainsFunc(a.Inputs, input.Spec.Unlisted)
	page.Form.mark(faults)
	return v.render(status, "automation", a.Name, page)
}

// liveInputs falls back on the inputs as they are written, and says why, if a list cannot be had.
func (v *visit) liveInputs(a *spec.Automation, given data.Object) (inputs []input.Spec, problem string) {
	inputs, err := v.hub.LiveInputs(v.r.Context(), v.who.Person, a, given)
	if err != nil {
		_, problem = v.explain(err)
		return a.Inputs, problem
	}
	return inputs, ""
}

// startRun takes the sent form as the requester's confirmation.
func (v *visit) startRun() error {
	a, err := v.automation()
	if err != nil {
		return err
	}
	if err := v.readForm(engine.MaxUpload + maxForm); err != nil {
		return err
	}
	request := engine.Request{By: v.who, Automation: a.ID, Inputs: data.Object{}, IdempotencyKey: v.r.PostFormValue("key")}
	for _, in := range a.Inputs {
		if request.Inputs[in.Name], err = v.given(in); err != nil {
			return err
		}
	}
	if v.r.PostForm.Has("update") {
		return v.renderAutomation(http.StatusOK, a, request.Inputs, nil, "")
	}
	preview, err := v.hub.Preview(v.r.Context(), request)
	if err == nil && !preview.Complete() {
		return v.renderAutomation(http.StatusBadRequest, a, request.Inputs, v.faults(preview.Missing, preview.Problems), "")
	}
	if err == nil {
		err = v.change(func(tx *store.Tx) (*run.Run, error) { return v.hub.Start(tx, request) })
	}
	if err == nil {
		return nil
	}
	status, problem := v.explain(err)
	if guardrails.IsType(err, guardrails.Conflict) {
		problem = "This form has already started a run, which is under Runs. Send it again only if you want another."
	}
	return v.renderAutomation(status, a, request.Inputs, nil, problem)
}

// given returns what the form holds for an input. Files are stored, and given by reference.
func (v *visit) given(in input.Spec) (any, error) {
	if in.Type != input.File || v.r.MultipartForm == nil {
		return inputValue(in, v.sent(in.Name)), nil
	}
	var references []any
	for _, header := range v.r.MultipartForm.File[fieldPrefix+in.Name] {
		reference, err := v.upload(header)
		if err != nil {
			return nil, err
		}
		references = append(references, reference)
	}
	return references, nil
}

func (v *visit) upload(header *multipart.FileHeader) (reference string, err error) {
	if header.Size > engine.MaxUpload {
		return "", invalid("%s is over the limit of %d MiB.", header.Filename, engine.MaxUpload>>20)
	}
	file, err := header.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	return v.hub.Upload(v.r.Context(), v.who.Person, action.File{Name: header.Filename, Content: content})
}
