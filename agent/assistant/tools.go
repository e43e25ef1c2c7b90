package assistant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hubbub/agent/fill"
	"hubbub/agent/llm"
	"hubbub/conversation"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
	"hubbub/hub/tools"
)

func offer(t tools.Tool) llm.Tool {
	return llm.Tool{Name: t.Name, Description: t.Summary, Parameters: t.BareSchema()}
}

var (
	runAutomation     = offer(tools.RunAutomation)
	searchAutomations = offer(tools.SearchAutomations)
	getAutomation     = offer(tools.GetAutomation)
	getRun            = offer(tools.GetRun)
	listRuns          = offer(tools.ListRuns)
	controlRun        = offer(tools.ControlRun)
)

// A session is one consultation of the model.
type session struct {
	*turn
	request *draft
	tools   []llm.Tool
	runs    []hub.View
	// consulted is the last run that the model looked at.
	consulted *hub.View
	// proposed ends the session: code has taken over.
	proposed bool
}

// prepare offers only the tools that can apply.
func (s *session) prepare(candidates []*spec.Automation) (err error) {
	s.tools = []llm.Tool{runAutomation, searchAutomations}
	if s.request.Automation != "" {
		candidates = candidates[:1]
	}
	if strings.Contains(outline(candidates), "…") {
		s.tools = append(s.tools, getAutomation)
	}
	if s.request.Automation != "" {
		return nil
	}
	if s.runs, err = s.threadRuns(); err == nil && s.runs == nil {
		s.runs, err = s.ownRuns()
	}
	if len(s.runs) > 0 {
		s.tools = append(s.tools, getRun, listRuns, controlRun)
	}
	return err
}

// call carries out a tool call. A bad one goes back to the model as a failed result.
func (s *session) call(call llm.Call) (llm.Message, error) {
	failed := func(format string, args ...any) (llm.Message, error) {
		return llm.Message{Text: fmt.Sprintf(format, args...), Failed: true}, nil
	}
	var args tools.Arguments
	if !slices.ContainsFunc(s.tools, func(offered llm.Tool) bool { return offered.Name == call.Name }) {
		return failed("There is no tool %q.", call.Name)
	}
	if err := json.Unmarshal(call.Arguments, &args); err != nil {
		return failed("The arguments do not fit the tool's schema.")
	}
	switch call.Name {
	case searchAutomations.Name:
		found := s.Hub.Catalog.Search(args.Query, maxCandidates, s.visible().Within(args.Workspace, args.Collection))
		return llm.Message{Text: outline(found.Ranked)}, nil
	case listRuns.Name:
		runs, _, err := s.Hub.Runs(s.ctx, s.who.Person, hub.Query{Requester: s.who.ID, Status: args.Status, Limit: recentRuns})
		return llm.Message{Text: cmp.Or(s.outlineRuns(runs), "none")}, err
	case getAutomation.Name, runAutomation.Name:
		named := s.Hub.Catalog.Named(args.Automation, s.visible())
		if len(named) != 1 {
			return failed("There is no automation with the id %q.", args.Automation)
		}
		if call.Name == getAutomation.Name {
			return llm.Message{Text: conversation.Clip(description(named[0]).Plain(), maxMemory)}, nil
		}
		return llm.Message{}, s.propose(named[0], args.Inputs)
	}
	runs, err := s.readable([]string{args.Run})
	switch {
	case err != nil:
		return llm.Message{}, err
	case runs == nil:
		return failed("There is no run %q.", args.Run)
	case call.Name == getRun.Name:
		card, err := s.present(runs[0]).Account(s.reads())
		s.consulted = &runs[0]
		return llm.Message{Text: conversation.Clip(card.Plain(), maxMemory)}, err
	}
	if err := args.Action.AppliesTo(runs[0].Run); err != nil {
		return failed("%v", err)
	}
	s.proposed = true
	s.askToControl(args.Action, runs)
	return llm.Message{}, nil
}

// propose takes the model's values through the input parser, and always to a
// card that shows them before anything runs.
func (s *session) propose(a *spec.Automation, proposed data.Object) error {
	s.proposed = true
	d := s.request
	if d.Automation != a.ID {
		d = s.newDraft()
		d.When = s.request.When
		if err := s.adopt(d, a, fill.Sentence(s.fillRequest(a, s.message.Text))); err != nil {
			return err
		}
	}
	correcting := d.Question.ID != ""
	var found fill.Result
	found.Values = map[string]any{}
	for _, name := range proposed.Names() {
		in, unknown := input.Find(a.Inputs, name)
		// What the person typed stands, and what was ambiguous is for them to settle.
		taken := !correcting && (d.Inputs[in.Name] != nil || slices.ContainsFunc(d.Doubts, func(p input.Problem) bool { return p.Name == in.Name }))
		if unknown != nil || taken || in.Type == input.File || in.Secret || data.Text(proposed[name]) == "" {
			continue
		}
		if in.Unlisted() { // pursue holds it to the live list
			found.Values[in.Name] = proposed[name]
		} else if value, err := in.Parse(proposed[name], s.Hub.InputContext(s.ctx, s.who.Person)); err != nil {
			found.Problems = append(found.Problems, input.Problem{Name: in.Name, Message: err.Error()})
		} else {
			found.Values[in.Name] = value
		}
	}
	d.take(found)
	d.Unsure = true
	return s.pursue(d)
}

// outline describes automations in a line each, the first in the most detail.
func outline(automations []*spec.Automation) string {
	lines := make([]string, len(automations))
	for i, a := range automations {
		room := 160
		if i == 0 {
			room = 500
		}
		inputs := make([]string, len(a.Inputs))
		for n, in := range a.Inputs {
			inputs[n] = in.Name + ": " + cmp.Or(strings.Join(in.Options, "|"), string(in.Type))
			if !in.Required {
				inputs[n] += "?"
			}
			if i == 0 && in.Description != "" {
				inputs[n] += " (" + conversation.Clip(in.Description, 60) + ")"
			}
		}
		lines[i] = fmt.Sprintf("%s: %s {%s}", a.ID, headline(a), conversation.Clip(strings.Join(inputs, ", "), room))
	}
	return cmp.Or(strings.Join(lines, "\n"), "none")
}

func (s *session) outlineRuns(runs []hub.View) string {
	lines := make([]string, len(runs))
	for i, v := range runs {
		lines[i] = fmt.Sprintf("%s: %s, %s", v.ID, v.Automation, v.Status)
	}
	return strings.Join(lines, "\n")
}
