package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/process"
	"hubbub/store"
)

// inherited is all that a step sees of hubbub's environment, which holds its tokens.
var inherited = []string{"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR"}

type shell struct {
	grace time.Duration // between TERM and KILL
}

func (shell) Describe() action.Description {
	return action.Description{
		Summary: "Runs a shell script or a program.", Family: "shell",
		Params: []action.Param{
			{Name: "run", Kind: action.Script, Pinned: true, About: "A script for sh"},
			{Name: "command", Kind: action.List, Pinned: true, About: "A program and its arguments, instead of run"},
			{Name: "env", Kind: action.Object, Pinned: true},
			{Name: "dir", Pinned: true},
			{Name: "stdin", Pinned: true},
			{Name: "okExitCodes", Kind: action.List},
		},
		Outputs: []string{"stdout", "stderr", "exitCode", "json", "truncated"},
		Gist:    "stdout",
		Check:   checkShell,
	}
}

var (
	shellProgram = regexp.MustCompile(`^(.*/)?(ba|da|z|k)?sh$`)
	scriptFlag   = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

func checkShell(with data.Object, written bool) error {
	call := action.Call{With: with}
	command := call.List("command")
	if line, ok := with["command"].(string); ok && strings.Contains(line, " ") && !hasHole(line) {
		return errors.New("command is a list of arguments, as in [ls, -l]; for a line of shell, use run")
	}
	if with["command"] != nil && len(command) == 0 {
		return errors.New("command is empty: start it with the program to run")
	}
	for i := 2; written && i < len(command); i++ {
		if hasHole(command[i]) && scriptFlag.MatchString(command[i-1]) && slices.ContainsFunc(command[:i-1], shellProgram.MatchString) {
			return errors.New(`a {{ value }} inside a script would run as code: pass it in env, and write "$NAME" in the script`)
		}
	}
	for name := range call.Object("env") {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("%q cannot be the name of an environment variable", name)
		}
	}
	return cmp.Or(exactlyOne(with, "run", "command"), checkCodes(with, "okExitCodes"))
}

func (s shell) Run(ctx context.Context, call action.Call) (action.Result, error) {
	if err := ctx.Err(); err != nil {
		return action.Result{}, err
	}
	var stdout, stderr capture
	cmd := command(call)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = s.grace // what it leaves in the background may hold its output open
	group, err := process.Start(cmd, store.LeaseOf(ctx))
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Configuration, "The command could not start in %s: %v.", cmd.Dir, err)
	}
	defer group.Release()
	gone := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(gone)
		group.Stop(s.grace)
	})
	_ = cmd.Wait() // the process state says how it ended
	if !spare() {
		<-gone
	}

	// As in the shell's own $(…), final line breaks are not part of the value.
	out, errOut := strings.TrimRight(stdout.String(), "\r\n"), strings.TrimRight(stderr.String(), "\r\n")
	code := cmd.ProcessState.ExitCode()
	result := action.Result{Output: data.Object{
		"stdout": out, "stderr": errOut, "exitCode": code, "json": nil,
		"truncated": stdout.truncated() || stderr.truncated(),
	}}
	if !stdout.truncated() {
		result.Output["json"] = asJSON(out)
	}
	switch {
	case code < 0:
		return result, guardrails.Errorf(guardrails.OutcomeUnknown, "The command was cut short (%s).", cmd.ProcessState)
	case !accepted(call, "okExitCodes", code, code == 0):
		return result, guardrails.Errorf(guardrails.UpstreamTool, "The command exited with code %d.\n%s", code, cmp.Or(errOut, out))
	}
	return result, ctx.Err()
}

func command(call action.Call) *exec.Cmd {
	args := call.List("command")
	if len(args) == 0 {
		args = []string{"/bin/sh", "-c", call.Text("run")}
	}
	cmd := exec.Command(args[0], args[1:]...)
	if cmd.Dir = call.Text("dir"); !filepath.IsAbs(cmd.Dir) {
		cmd.Dir = filepath.Join(call.Dir, cmd.Dir)
	}
	cmd.Env = Environment()
	for name, value := range call.Object("env") {
		cmd.Env = append(cmd.Env, name+"="+data.Text(value))
	}
	if stdin := call.Text("stdin"); stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	return cmd
}

// Environment returns the variables that a child process inherits. It is never
// nil, which to package exec would mean all of them.
func Environment() []string {
	env := []string{}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
