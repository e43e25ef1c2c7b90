package scoped

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxGitOutput   = 64 << 10
	operationNames = "status, diff, log, branch, checkout, add, commit or push"
)

var (
	baseParam = action.Param{Name: "base", AuthorOnly: true, Pinned: true, About: "The branch that pull requests go into, which is never pushed."}
	envParam  = action.Param{Name: "env", Kind: action.Object, AuthorOnly: true, Pinned: true, About: "Variables for git and gh, such as GH_TOKEN."}
)

var gitDescription = action.Description{
	Summary: "Work in the git repository of the working folder. Make a branch for your changes: the base branch is never pushed.",
	Family:  "git",
	Params: []action.Param{
		{Name: "operation", Required: true, Pinned: true, About: "One of " + operationNames + "."},
		{Name: "message", About: "For commit: the commit message."},
		{Name: "branch", About: "For branch: a name to create and switch to; without it, branches are listed. For checkout: where to switch. " +
			"For diff: the branch to compare with. For log and push: the branch, by default the current one."},
		{Name: "paths", Kind: action.List, About: `Files or folders; "." is all. add and commit stage them; status, diff and log show only them.`},
		baseParam, envParam,
	},
	Outputs: []string{"text", "truncated"},
	Gist:    "text",
	Risk:    gitRisk,
	Check:   checkGit,
}

type gitOperation struct {
	risk  action.Risk
	needs string
	run   func(*repository, context.Context) (string, error)
}

var gitOperations = map[string]gitOperation{
	"status":   {action.Read, "", (*repository).status},
	"diff":     {action.Read, "", (*repository).diff},
	"log":      {action.Read, "", (*repository).log},
	"branch":   {action.Write, "", (*repository).branch},
	"checkout": {action.Write, "branch", (*repository).checkout},
	"add":      {action.Write, "paths", (*repository).add},
	"commit":   {action.Write, "message", (*repository).commit},
	"push":     {action.Destructive, "", (*repository).push},
}

func operationOf(with data.Object) string {
	return strings.ToLower(strings.TrimSpace(data.Text(with["operation"])))
}

func given(with data.Object, name string) bool {
	return strings.Join(action.Call{With: with}.List(name), "") != ""
}

func gitRisk(with data.Object) action.Risk {
	name := operationOf(with)
	if name == "" || name == "branch" && data.Text(with["branch"]) == "" {
		return action.Read
	}
	return cmp.Or(gitOperations[name].risk, action.Destructive)
}

func checkGit(with data.Object, written bool) error {
	name := operationOf(with)
	op, known := gitOperations[name]
	switch {
	case written && strings.Contains(name, "{{"):
		return nil
	case !known:
		return fmt.Errorf("operation must be %s, not %q", operationNames, name)
	case op.needs != "" && !given(with, op.needs):
		return fmt.Errorf("%s needs %s", name, op.needs)
	case name == "checkout" && given(with, "paths"):
		return errors.New("checkout only switches branches; to restore a file, write it again")
	}
	return nil
}

func (p programs) git(ctx context.Context, s *scope, call action.Call) (data.Object, error) {
	if err := checkGit(call.With, false); err != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "%v.", err)
	}
	if branch := call.Text("branch"); branch != "" {
		if err := checkBranch(branch); err != nil {
			return nil, err
		}
	}
	r, err := p.open(ctx, s, call)
	if err != nil {
		return nil, err
	}
	if r.paths, err = r.pathspecs(); err != nil {
		return nil, err
	}
	text, err := gitOperations[operationOf(call.With)].run(r, ctx)
	if err != nil {
		return nil, err
	}
	text, truncated := clip(text, maxGitOutput)
	return data.Object{"text": text, "truncated": truncated}, nil
}

// changes returns the short status of the call's paths, as "XY PATH", without the protected files.
func (r *repository) changes(ctx context.Context) ([]string, error) {
	changes, err := r.records(ctx, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all"}, r.paths...)...)
	return slices.DeleteFunc(changes, func(change string) bool { return r.hides(change[3:]) }), err
}

// protectedIn returns the protected files that a diff touches.
func (r *repository) protectedIn(ctx context.Context, diff ...string) ([]string, error) {
	names, err := r.records(ctx, append([]string{"diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"}, diff...)...)
	return slices.DeleteFunc(names, func(name string) bool { return !r.hides(name) }), err
}

func (r *repository) status(ctx context.Context) (string, error) {
	branch, err := r.text(ctx, "branch", "--show-current")
	if err != nil {
		return "", err
	}
	changes, err := r.changes(ctx)
	return fmt.Sprintf("On branch %s\n%s", cmp.Or(branch, "(none)"), cmp.Or(strings.Join(changes, "\n"), "No changes.")), err
}

func (r *repository) diff(ctx context.Context) (string, error) {
	compare := []string{"HEAD"}
	if branch := r.call.Text("branch"); branch != "" {
		compare = []string{"--merge-base", "refs/heads/" + branch}
	}
	compare = append(compare, r.paths...)
	protected, err := r.protectedIn(ctx, compare...)
	if err != nil {
		return "", err
	}
	for _, name := range protected {
		compare = append(compare, ":(exclude,literal)"+name)
	}
	text, err := r.text(ctx, append([]string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"}, compare...)...)
	return cmp.Or(text, "No differences. A new file shows once it is added."), err
}

func (r *repository) log(ctx context.Context) (string, error) {
	tip := "HEAD"
	if branch := r.call.Text("branch"); branch != "" {
		tip = "refs/heads/" + branch
	}
	const shown = 50
	commits, err := r.records(ctx, append([]string{"log", "-z", fmt.Sprint("--max-count=", shown+1), "--format=%h %as %an: %s", tip}, r.paths...)...)
	if len(commits) > shown {
		commits[shown] = "[… older commits are left out]"
	}
	return strings.Join(commits, "\n"), err
}

func (r *repository) branch(ctx context.Context) (string, error) {
	name := r.call.Text("branch")
	if name == "" {
		return r.text(ctx, "branch", "--list", "--all", "--no-color", "--no-column")
	}
	_, err := r.text(ctx, "switch", "--quiet", "--no-track", "--create", name)
	return "Created " + name + " and switched to it.", err
}

func (r *repository) checkout(ctx context.Context) (string, error) {
	name := r.call.Text("branch")
	ref, how := "refs/heads/"+name, []string{"--no-guess", name}
	if !r.has(ctx, ref) {
		ref = "refs/remotes/" + remote + "/" + name
		how = []string{"--create", name, ref}
	}
	if !r.has(ctx, ref) {
		return "", guardrails.Errorf(guardrails.Validation, "There is no branch %s. The operation branch lists them, or creates one.", name)
	}
	protected, err := r.protectedIn(ctx, "HEAD", ref, "--")
	if err != nil {
		return "", err
	}
	if len(protected) > 0 {
		return "", guardrails.Errorf(guardrails.Forbidden, "Switching to %s would change protected files. Make a new branch from here instead.", name)
	}
	_, err = r.text(ctx, append([]string{"switch", "--quiet", "--no-overwrite-ignore"}, how...)...)
	return "Switched to " + name + ".", err
}

func (r *repository) has(ctx context.Context, ref string) bool {
	_, err := r.text(ctx, "show-ref", "--verify", "--quiet", ref)
	return err == nil
}

// add stages file by file, since a folder may have protected ones in it.
func (r *repository) add(ctx context.Context) (string, error) {
	changes, err := r.changes(ctx)
	if err != nil {
		return "", err
	}
	if len(changes) == 0 {
		return "", guardrails.Errorf(guardrails.Validation, "Nothing in paths has changed, or git ignores it. The operation status lists the changes.")
	}
	var unstaged strings.Builder
	for _, change := range changes {
		if change[1] != ' ' {
			unstaged.WriteString(change[3:] + "\x00")
		}
	}
	if _, err := r.local(ctx, unstaged.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return r.status(ctx)
}

func (r *repository) commit(ctx context.Context) (string, error) {
	protected, err := r.protectedIn(ctx, "--cached")
	if err != nil {
		return "", err
	}
	if len(protected) > 0 {
		return "", guardrails.Errorf(guardrails.Forbidden, "A protected file is staged, so nothing was committed. A person has to unstage it.")
	}
	if given(r.call.With, "paths") {
		if _, err := r.add(ctx); err != nil {
			return "", err
		}
	}
	// Left to say this itself, git would list the protected files too.
	if staged, err := r.records(ctx, "diff", "--cached", "--name-only", "-z"); err != nil || len(staged) == 0 {
		return "", cmp.Or[error](err, guardrails.Errorf(guardrails.Validation, "Nothing is staged. Give the files to commit in paths."))
	}
	if _, err := r.local(ctx, r.call.Text("message"), "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", err
	}
	return r.text(ctx, "log", "-1", "--format=Committed %h: %s")
}
