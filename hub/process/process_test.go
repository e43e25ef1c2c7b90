package process

import (
	"bufio"
	"errors"
	"io"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"hubbub/store"
)

// startFamily starts a script whose grandchild ignores TERM. The output ends when both are dead.
func startFamily(t *testing.T, lease *store.Lease) (*Group, *bufio.Reader) {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", `trap "" TERM; (echo ready; sleep 1.5; echo alive) & wait`)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	g, err := Start(cmd, lease)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait()
		g.Release()
	})
	output := bufio.NewReader(pipe)
	if line, err := output.ReadString('\n'); line != "ready\n" {
		t.Fatalf("it said %q, %v", line, err)
	}
	return g, output
}

func wantRest(t *testing.T, output io.Reader, want string) {
	t.Helper()
	if rest, err := io.ReadAll(output); string(rest) != want || err != nil {
		t.Errorf("it went on to say %q, %v; want %q", rest, err, want)
	}
}

func TestTheEndOfALeaseLeavesNoGrace(t *testing.T) {
	lease := store.NewLease(1, time.Now().Add(time.Hour))
	g, output := startFamily(t, lease)
	lease.End()
	g.Stop(time.Hour)
	wantRest(t, output, "")

	cmd := exec.Command("true")
	if _, err := Start(cmd, lease); !errors.Is(err, store.ErrFenced) || cmd.Process != nil {
		t.Errorf("a start after the lease gives %v", err)
	}
}

func TestTheKeeperHearsOfAnExtension(t *testing.T) {
	lease := store.NewLease(1, time.Now().Add(700*time.Millisecond))
	g, output := startFamily(t, lease)
	lease.Extend(time.Now().Add(time.Hour))
	if lease.Err() != nil {
		t.Skip("the machine was too slow to start", g.id)
	}
	wantRest(t, output, "alive\n")
}

func TestAKeeperThatIsKilledIsReplaced(t *testing.T) {
	_, output := startFamily(t, nil)
	first := keeper.cmd.Process
	if err := first.Kill(); err != nil {
		t.Fatal(err)
	}
	for keeper.cmd.Process == first {
		if err := keeper.ensure(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Millisecond)
	}
	if syscall.Kill(first.Pid, 0) == nil {
		t.Error("the first keeper is a zombie")
	}
	keeper.orders.Close() // as the end of this process would
	wantRest(t, output, "")
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		cmd := exec.Command("/bin/sh", "-c", ":")
		g, err := Start(cmd, nil)
		if err != nil || cmd.Wait() != nil {
			b.Fatal(err, cmd.ProcessState)
		}
		g.Release()
	}
}
