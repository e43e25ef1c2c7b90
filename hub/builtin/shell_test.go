package builtin

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// errorTypeOf is empty for success.
func errorTypeOf(err error) guardrails.ErrorType {
	if failure, ok := guardrails.AsError(err); ok {
		return failure.Type
	} else if err != nil {
		return guardrails.Internal
	}
	return ""
}

func runShell(t *testing.T, with data.Object) (data.Object, error) {
	result, err := Actions(nil)["shell"].Run(t.Context(), action.Call{With: with, Dir: t.TempDir()})
	return result.Output, err
}

func TestShellSeesNoneOfHubbubsTokens(t *testing.T) {
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-1")
	output, err := runShell(t, data.Object{"command": []any{"env"}, "env": map[string]any{"N": 3}})
	if env := data.Text(output["stdout"]); err != nil || strings.Contains(env, "xoxb") || !strings.Contains(env, "PATH=") || !strings.Contains(env, "N=3") {
		t.Errorf("the environment is %q, %v", env, err)
	}
}

func TestShellValuesStayData(t *testing.T) {
	const value = "$(echo a); `echo b` \"'* $HOME\n{{ secrets.KEY }}"
	for _, with := range []data.Object{
		{"run": `printf %s "$V"`, "env": map[string]any{"V": value}},
		{"command": []any{"printf", "%s", value}},
		{"run": "cat", "stdin": value},
	} {
		if output, err := runShell(t, with); err != nil || output["stdout"] != value {
			t.Errorf("%v printed %q, %v", with, output["stdout"], err)
		}
	}
}

func TestShellOutcomes(t *testing.T) {
	for _, c := range []struct {
		with   data.Object
		want   guardrails.ErrorType
		output string
	}{
		{data.Object{"run": `echo '{"id": 9007199254740993}'`}, "", `"json":{"id":9007199254740993}`},
		{data.Object{"run": `printf 'a\377\r\n'`}, "", "\"stdout\":\"a\uFFFD\""},
		{data.Object{"run": "cat"}, "", `"exitCode":0`},
		{data.Object{"run": "echo full >&2; exit 3"}, guardrails.UpstreamTool, `"stderr":"full"`},
		{data.Object{"run": "exit 3", "okExitCodes": []any{0, 3}}, "", `"exitCode":3`},
		{data.Object{"run": "exit 0", "okExitCodes": 1}, guardrails.UpstreamTool, `"exitCode":0`},
		{data.Object{"run": "kill -9 $$"}, guardrails.OutcomeUnknown, `"exitCode":-1`},
		{data.Object{"command": []any{"./absent"}}, guardrails.Configuration, "null"},
		{data.Object{"run": "true", "dir": "absent"}, guardrails.Configuration, "null"},
	} {
		if output, err := runShell(t, c.with); errorTypeOf(err) != c.want || !strings.Contains(data.JSON(output), c.output) {
			t.Errorf("%v gives %s, %v; want %s, %q", c.with, data.JSON(output), err, c.output, c.want)
		}
	}
}

func TestHugeOutputKeepsItsStartAndItsEnd(t *testing.T) {
	output, err := runShell(t, data.Object{"run": "echo first; head -c 40000000 /dev/zero; echo last"})
	out := data.Text(output["stdout"])
	if err != nil || len(out) > maxOutput+100 || output["truncated"] != true ||
		!strings.HasPrefix(out, "first") || !strings.Contains(out, "bytes left out") || !strings.HasSuffix(out, "last") {
		t.Errorf("kept %d bytes, truncated %v, %v", len(out), output["truncated"], err)
	}
}

func TestStopGivesTheWholeGroupItsGraceAndThenKills(t *testing.T) {
	// The child tidies up slowly and then refuses to go. It shares no output with
	// the step, only a pipe that tells when it is ready and when it is dead.
	const child = `(trap 'sleep 0.1; echo tidied >&3' TERM; echo ready >&3; while :; do sleep 0.05; done) 3>pipe >/dev/null 2>&1 &`
	for name, script := range map[string]string{
		"the shell exits on TERM":      child + " wait",
		"the shell has exited already": "sleep 30 & " + child,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			ended := make(chan error)
			go func() {
				_, err := shell{grace: 2 * time.Second}.Run(ctx, action.Call{With: data.Object{"run": script}, Dir: dir})
				ended <- err
			}()
			pipe, err := os.Open(filepath.Join(dir, "pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			var said []string
			for lines := bufio.NewScanner(pipe); lines.Scan(); stop() {
				said = append(said, lines.Text())
			}
			if err := <-ended; err == nil || !slices.Equal(said, []string{"ready", "tidied"}) {
				t.Errorf("the child said %q, and the step ended with %v", said, err)
			}
		})
	}
}

func TestAStoppedShellStepDoesNotStart(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	result, err := shell{}.Run(ctx, action.Call{With: data.Object{"run": "true"}, Dir: t.TempDir()})
	if err == nil || result.Output != nil {
		t.Errorf("got %v, %v", result.Output, err)
	}
}

func TestCaptureKeepsTheEndInOrder(t *testing.T) {
	stream := make([]byte, 2*maxOutput+12345)
	for i := range stream {
		stream[i] = byte('a' + i%23)
	}
	for _, size := range []int{999, len(stream)} {
		var c capture
		for part := range slices.Chunk(stream, size) {
			_, _ = c.Write(part)
		}
		if text := c.String(); !strings.HasPrefix(text, string(stream[:half])+"\n[") || !strings.HasSuffix(text, "]\n"+string(stream[len(stream)-half:])) {
			t.Errorf("writes of %d bytes are not kept in order", size)
		}
	}
}
