package scoped

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// programs runs git and gh through the `shell` action.
type programs struct{ shell action.Action }

// repository is the git repository whose top folder is the scope.
type repository struct {
	*scope
	programs
	call     action.Call
	paths    []string          // the call's, as the last arguments of a command
	settings map[string]string // outrank every configuration file
}

// safeSettings keep git from running programs that files in the scope could
// choose or change, and from doing more than it is told.
var safeSettings = map[string]string{
	"core.hooksPath": os.DevNull, "core.fsmonitor": "false", "protocol.ext.allow": "never",
	"commit.gpgSign": "false", "push.gpgSign": "false", "log.showSignature": "false",
	"gc.auto": "0", "maintenance.auto": "false", "submodule.recurse": "false", "remote." + remote + ".mirror": "false",
	"color.ui": "false", "core.quotePath": "false",
}

var (
	defaultIdentity = map[string]string{"user.name": "hubbub", "user.email": "hubbub@localhost"}
	filterProgram   = regexp.MustCompile(`^filter\..+\.(clean|smudge|process)$`)
)

func (p programs) open(ctx context.Context, s *scope, call action.Call) (*repository, error) {
	// A link or a gitdir file could lead to any repository.
	if info, err := s.root.Lstat(".git"); err != nil || !info.IsDir() {
		return nil, guardrails.Errorf(guardrails.Validation,
			"%s has no .git folder of its own. Git works only where the scope is the top folder of a clone.", s.dir)
	}
	r := &repository{scope: s, programs: p, call: call, settings: maps.Clone(safeSettings)}
	configured, err := r.records(ctx, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	maps.Copy(r.settings, defaultIdentity)
	hooksOff := false
	for _, setting := range configured {
		switch key, value, _ := strings.Cut(setting, "\n"); {
		case key == "core.hookspath":
			hooksOff = value == os.DevNull
		case defaultIdentity[key] != "":
			delete(r.settings, key)
		case filterProgram.MatchString(key): // .gitattributes, which the agent can write, would choose among them
			r.settings[key] = ""
		}
	}
	if !hooksOff {
		return nil, guardrails.Errorf(guardrails.Configuration, "This git is too old to run with its hooks off: install 2.31 or later.")
	}
	return r, nil
}

// environment carries the settings, so that they also bind the git that gh runs.
func (r *repository) environment() map[string]any {
	env := map[string]any{}
	maps.Copy(env, r.call.Object("env"))
	maps.Copy(env, map[string]any{
		"GIT_DIR": filepath.Join(r.dir, ".git"), "GIT_WORK_TREE": r.dir, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C",
		"GIT_PAGER": "cat", "GH_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1",
		"GIT_CONFIG_COUNT": len(r.settings),
	})
	n := 0
	for key, value := range r.settings {
		env["GIT_CONFIG_KEY_"+strconv.Itoa(n)], env["GIT_CONFIG_VALUE_"+strconv.Itoa(n)] = key, value
		n++
	}
	return env
}

// run returns the output of the `shell` action.
func (r *repository) run(ctx context.Context, stdin, program string, args ...string) (data.Object, error) {
	command := []any{program}
	for _, arg := range args {
		command = append(command, arg)
	}
	result, err := r.shell.Run(ctx, action.Call{With: data.Object{"command": command, "dir": r.dir, "env": r.environment(), "stdin": stdin}})
	if failure, ok := guardrails.AsError(err); ok {
		failure.Message, _ = clip(failure.Message, maxGitOutput)
	}
	return result.Output, err
}

// local runs a git command that needs no network, so trying it again would not help.
func (r *repository) local(ctx context.Context, stdin string, args ...string) (data.Object, error) {
	output, err := r.run(ctx, stdin, "git", args...)
	if guardrails.IsType(err, guardrails.UpstreamTool) {
		return nil, guardrails.Errorf(guardrails.Validation, "git %s failed. %v", args[0], err)
	}
	return output, err
}

// text returns what a local command prints.
func (r *repository) text(ctx context.Context, args ...string) (string, error) {
	output, err := r.local(ctx, "", args...)
	return data.Text(output["stdout"]), err
}

// records returns all that a local command prints with -z.
func (r *repository) records(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.local(ctx, "", args...)
	if output["truncated"] == true {
		return nil, guardrails.Errorf(guardrails.Validation, "git %s lists too much to check. Name fewer files in paths.", args[0])
	}
	return strings.FieldsFunc(data.Text(output["stdout"]), func(c rune) bool { return c == 0 }), err
}

var (
	branchShape = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_./#+-]*$`)
	notABranch  = regexp.MustCompile(`(?i)^(refs|heads|tags|remotes|` + remote + `)/|^((fetch|orig|merge)_)?head$|\.\.|/[./]|[./]$|\.lock(/|$)`)
)

// checkBranch admits only names that git cannot take for an option, a refspec or a revision.
func checkBranch(name string) error {
	if len(name) > 200 || !branchShape.MatchString(name) || notABranch.MatchString(name) {
		return guardrails.Errorf(guardrails.Validation, "branch must be a plain name such as fix/login-timeout, and %q is not one.", name)
	}
	return nil
}

// pathspecs returns the call's paths, to be read by git exactly as they stand.
func (r *repository) pathspecs() ([]string, error) {
	specs := []string{"--"}
	for _, path := range r.call.List("paths") {
		if strings.HasPrefix(path, "-") || strings.HasPrefix(path, ":") {
			return nil, guardrails.Errorf(guardrails.Validation, "paths takes files and folders, not options. If %q is a file, put ./ before it.", path)
		}
		rel, err := r.resolve(path)
		if err != nil {
			return nil, err
		}
		specs = append(specs, ":(literal)"+rel)
	}
	return specs, nil
}
