// Package scoped holds the actions that are confined to one folder: reading,
// writing and searching its files, and working in its git repository.
package scoped

import (
	"context"

	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/data"
)

// Actions returns the file, search and git actions. No scope opens the
// protected files and folders, except for the calling run's own scratch folder.
func Actions(protected ...string) action.Set {
	programs := programs{shell: builtin.Actions(nil)["shell"]}
	confine := func(description action.Description, run operation) action.Action {
		description.Scratch = true
		return tool{description, run, protected}
	}
	return action.Set{
		"file.read":   confine(readDescription, read),
		"file.write":  confine(writeDescription, write),
		"file.list":   confine(listDescription, list),
		"code.search": confine(searchDescription, search),
		"git":         confine(gitDescription, programs.git),
		"git.openPR":  confine(openPRDescription, programs.openPR),
	}
}

type operation func(context.Context, *scope, action.Call) (data.Object, error)

// tool is an operation that runs within its call's scope.
type tool struct {
	description action.Description
	run         operation
	protected   []string
}

func (t tool) Describe() action.Description { return t.description }

func (t tool) Run(ctx context.Context, call action.Call) (action.Result, error) {
	if err := ctx.Err(); err != nil {
		return action.Result{}, err
	}
	s, err := openScope(call, t.protected)
	if err != nil {
		return action.Result{}, err
	}
	defer s.root.Close()
	output, err := t.run(ctx, s, call)
	return action.Result{Output: output}, err
}
