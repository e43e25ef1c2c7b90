package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"hubbub/agent/assistant"
	"hubbub/cmd/hubbub/app"
	"hubbub/hub/data"
	"hubbub/hub/input"
)

type explainCommand struct {
	Text []string `arg:"" optional:"" help:"The request. Without it, one is read from each line of standard input."`
	JSON bool     `name:"json" help:"Print one JSON object a request."`
}

type explanation struct {
	Candidates []string    `json:"candidates"`
	Automation *string     `json:"automation"`
	Inputs     data.Object `json:"inputs"`
	Missing    []string    `json:"missing"`
	When       string      `json:"when,omitempty"`
	Problems   []string    `json:"problems,omitempty"`
}

func (c explainCommand) Run(ctx context.Context, g globals) error {
	setup, err := g.load()
	if err != nil {
		return err
	}
	setup.PublishOnce(ctx)
	show := explanation.print
	if c.JSON {
		show = func(e explanation) error { return json.NewEncoder(os.Stdout).Encode(e) }
	}
	if len(c.Text) > 0 {
		return show(explain(setup, strings.Join(c.Text, " ")))
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 4<<20)
	for err == nil && lines.Scan() {
		err = show(explain(setup, lines.Text()))
	}
	if lines.Err() != nil {
		return fmt.Errorf("read a request of at most 4 MiB: %w", lines.Err())
	}
	return err
}

func explain(setup app.Setup, text string) explanation {
	asker := input.Context{Now: time.Now().In(setup.Zone)}
	reading, phrase := assistant.Explain(setup.Catalog, text, asker)
	e := explanation{Candidates: []string{}, Inputs: data.Object{}, Missing: []string{}}
	for _, candidate := range reading.Ranked {
		e.Candidates = append(e.Candidates, candidate.ID)
	}
	if phrase != nil && phrase.Problem != nil {
		e.Problems = append(e.Problems, phrase.Problem.Error())
	} else if phrase != nil {
		e.When = phrase.Words
	}
	a := reading.Automation()
	if a == nil {
		return e
	}
	e.Automation = &a.ID
	values, missing, problems := input.Resolve(a.Inputs, reading.Values, asker)
	problems = append(problems, reading.Problems...)
	for _, problem := range problems {
		e.Problems = append(e.Problems, problem.Message)
	}
	for _, in := range a.Inputs {
		doubted := slices.ContainsFunc(problems, func(p input.Problem) bool { return p.Name == in.Name })
		if doubted || slices.Contains(missing, in.Name) {
			e.Missing = append(e.Missing, in.Name)
		} else if values[in.Name] != nil {
			e.Inputs[in.Name] = values[in.Name]
		}
	}
	return e
}

func (e explanation) print() error {
	automation := "none is certain"
	if e.Automation != nil {
		automation = *e.Automation
	}
	lines := []string{"Candidates: " + cmp.Or(strings.Join(e.Candidates, ", "), "none"), "Automation: " + automation}
	for _, name := range e.Inputs.Names() {
		lines = append(lines, fmt.Sprintf("  %s = %s", name, data.JSON(e.Inputs[name])))
	}
	if e.When != "" {
		lines = append(lines, "When: "+e.When)
	}
	if len(e.Missing) > 0 {
		lines = append(lines, "Would ask for: "+strings.Join(e.Missing, ", "))
	}
	_, err := fmt.Println(strings.Join(append(lines, e.Problems...), "\n"))
	return err
}
