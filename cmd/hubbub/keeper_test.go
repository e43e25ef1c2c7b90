package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/fstest"
	"time"
)

// A lifeline is a named pipe that a step's grandchild holds open while it lives.
type lifeline string

// stubborn returns an automation whose step and its grandchild ignore all but KILL.
func stubborn(t *testing.T) (automation string, l lifeline) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	return fmt.Sprintf(`{name: Job, risk: write, steps: [{id: a, action: shell, with: {env: {PIPE: %q},
		run: 'trap "" TERM HUP; touch ../ran; (sleep 120 > "$PIPE" & wait) & wait'}}]}`, path), lifeline(path)
}

// hold returns once the grandchild runs. The function reports whether it dies within the time given.
func (l lifeline) hold(t *testing.T) (dies func(time.Duration) bool) {
	pipe, err := os.Open(string(l))
	must(t, err)
	dead := make(chan struct{})
	go func() {
		defer close(dead)
		defer pipe.Close()
		_, _ = io.Copy(io.Discard, pipe)
	}()
	return func(within time.Duration) bool {
		select {
		case <-dead:
			return true
		case <-time.After(within):
			return false
		}
	}
}

func TestAStepOutlivesASingleNodesStallButNotItsDeath(t *testing.T) {
	t.Parallel()
	automation, line := stubborn(t)
	o := &office{t: t, dir: t.TempDir()}
	must(t, os.CopyFS(o.dir, fstest.MapFS{"automations/job.yaml": {Data: []byte(automation)}}))
	o.serve()
	o.want("ana", "run job --no-wait", 0)
	dies := line.hold(t)

	must(t, o.Process.Signal(syscall.SIGSTOP))
	if dies(2 * time.Second) {
		t.Fatal("a stall killed the step")
	}
	if o.kill(); !dies(time.Minute) {
		t.Error("the step has outlived hubbub")
	}
}

func TestAStalledNodesStepIsDeadBeforeTheTakeover(t *testing.T) {
	automation, line := stubborn(t)
	nodes := openCluster(t, 2, "", automation)
	id := nodes[0].want("ana", "run job --no-wait", 0)
	dies := line.hold(t)
	runner, other := whoRan(t, nodes)

	must(t, runner.Process.Signal(syscall.SIGSTOP))
	other.awaitStatus(id, "failed")
	if !dies(time.Millisecond) {
		t.Error("the step was still running when the other node took over")
	}
}
