package console

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// maxShown is how much of one output a page holds. The log has it all.
const maxShown = 8 << 10

// A step is one stop on a run's timeline, with its secrets masked.
type step struct {
	ID, Title, Action, Took, Error string
	Status                         run.Status
	Attempts                       int
	// Progress is what a step that is under way has to say.
	Progress string
	Agent    []agentEntry
	Outputs  []output
}

type output struct {
	Name, Text string
	// Scalar is set for a number or a flag, which needs no block of its own.
	Scalar bool
}

func (o output) Excerpt() string { return excerpt(o.Text) }

// An agentEntry is something that an agent said, or with Tool set, a call that it made.
type agentEntry struct {
	Text, Tool string
	Status     run.Status
	Values     []output
}

// excerpt keeps the end of a long text, which is where a failure shows.
func excerpt(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return "… the full log has the start …\n" + strings.ToValidUTF8(text[len(text)-maxShown:], "")
}

func (v *visit) steps(tx *store.Tx, view hub.View) ([]step, error) {
	journal, err := view.AllSteps(tx)
	steps := make([]step, len(journal))
	for i, ran := range journal {
		s := step{ID: ran.ID, Title: ran.ID, Status: ran.Status, Attempts: ran.Attempts, Took: took(ran.StartedAt, ran.EndedAt)}
		if n := slices.IndexFunc(view.Spec.Steps, func(s spec.Step) bool { return s.ID == ran.ID }); n >= 0 {
			s.Title, s.Action = view.Spec.Steps[n].Title(), view.Spec.Steps[n].Action
		}
		if ran.Error != nil {
			s.Error = v.mask(ran.Error.Message)
		}
		values := ran.Output.Masked(v.mask)
		if s.Agent = agentTimeline(values); s.Agent != nil {
			values = data.Object{"structuredOutput": values["structuredOutput"], "tokensUsed": values["tokensUsed"]}
		} else if ran.Status == run.Running {
			s.Progress = v.mask(view.Current.Note)
		}
		s.Outputs = outputs(values)
		steps[i] = s
	}
	return steps, err
}

// outputs lists what is not empty, with what a person looks for first at the top.
func outputs(values data.Object) (shown []output) {
	first := []string{"stdout", "stderr", "status", "body"}
	rest := slices.DeleteFunc(values.Names(), func(name string) bool {
		return slices.Contains(first, name) || name == "json" && (values["stdout"] != nil || values["body"] != nil) // it is that text, parsed
	})
	for _, name := range append(first, rest...) {
		o := output{Name: name, Text: strings.TrimRight(data.Text(values[name]), "\n")}
		switch values[name].(type) {
		case bool, int, float64:
			o.Scalar = true
		}
		if o.Text != "" {
			shown = append(shown, o)
		}
	}
	return shown
}

var callStatuses = map[string]run.Status{"IN_PROGRESS": run.Running, "COMPLETED": run.Completed, "FAILED": run.Failed}

// agentTimeline reads the output of ai.agent, and returns nil for any other.
func agentTimeline(values data.Object) (entries []agentEntry) {
	items, _ := values["steps"].([]any)
	for _, item := range items {
		switch entry, _ := item.(map[string]any); entry["type"] {
		case "MARKDOWN":
			entries = append(entries, agentEntry{Text: data.Text(entry["markdown"])})
		case "TOOL_CALL":
			entries = append(entries, agentEntry{
				Tool: data.Text(entry["toolName"]), Status: callStatuses[data.Text(entry["status"])],
				Values: outputs(data.Object{"input": entry["input"], "output": entry["output"]}),
			})
		}
	}
	return entries
}

// downloadLog gives every step's output in full, or only that of the step asked for.
func (v *visit) downloadLog() error {
	tx := v.reads()
	view, err := v.hub.Run(tx, v.who.Person, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	steps, err := v.steps(tx, view)
	if err != nil {
		return err
	}
	if only := v.r.FormValue("step"); only != "" {
		if steps = slices.DeleteFunc(steps, func(s step) bool { return s.ID != only }); len(steps) == 0 {
			return v.notFound()
		}
	}
	v.attach(view.Automation+"-"+view.ID+".log", "text/plain")
	write := func(outputs ...output) {
		for _, o := range outputs {
			if o.Text != "" {
				fmt.Fprintf(v.w, "--- %s\n%s\n", o.Name, o.Text)
			}
		}
	}
	for _, s := range steps {
		fmt.Fprintf(v.w, "=== %s: %s\n", s.Title, s.Status)
		for _, entry := range s.Agent {
			write(output{Name: "agent", Text: entry.Text}, output{Name: "call", Text: entry.Tool})
			write(entry.Values...)
		}
		write(s.Outputs...)
		write(output{Name: "error", Text: s.Error})
	}
	return nil
}
