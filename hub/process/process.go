// Package process starts programs that cannot outlive hubbub, nor go on once its
// lease has ended. Each has a process group of its own, which a keeper watches.
package process

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"hubbub/store"
)

const (
	// renewEvery is how often the keeper hears how long a lease lasts.
	renewEvery = 250 * time.Millisecond
	// slack lets word of a late extension arrive. It is well within the time
	// that other nodes leave between a lease's end and a takeover.
	slack = 2 * renewEvery
)

// Group is a program and all that it starts, bar what leaves its process group.
type Group struct {
	id       int
	lease    *store.Lease
	released chan struct{}
	watching sync.WaitGroup
}

// Start starts cmd, which the caller then waits for. The group is killed when
// this process ends and, until Release, when lease does. That may be nil.
func Start(cmd *exec.Cmd, lease *store.Lease) (*Group, error) {
	if err := cmp.Or(keeper.ensure(), lease.Err()); err != nil {
		return nil, err
	}
	open, err := holdBack(cmd)
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		open(false)
		return nil, err
	}
	g := &Group{id: cmd.Process.Pid, lease: lease, released: make(chan struct{})}
	err = cmp.Or(g.renew(), lease.Err())
	if open(err == nil); err != nil {
		g.Signal(syscall.SIGKILL)
		_ = cmd.Wait() // only reaps it
		keeper.release(g.id)
		return nil, err
	}
	if lease != nil {
		g.watching.Go(g.followLease)
	}
	return g, nil
}

// holdBack makes a shell script wait until the keeper knows of it. No other
// program can be made to, without a wrapper that would alter its environment.
func holdBack(cmd *exec.Cmd) (open func(proceed bool), err error) {
	if cmd.Path != "/bin/sh" || len(cmd.Args) < 3 || cmd.Args[1] != "-c" {
		return func(bool) {}, nil
	}
	r, w, err := os.Pipe()
	cmd.ExtraFiles, cmd.Args[2] = []*os.File{r}, "read _ <&3 || exit; exec 3<&-; "+cmd.Args[2]
	return func(proceed bool) {
		defer r.Close()
		defer w.Close()
		if proceed {
			fmt.Fprintln(w)
		}
	}, err
}

func (g *Group) renew() error {
	if g.lease == nil {
		return keeper.watch(g.id, never)
	}
	return keeper.watch(g.id, time.Now().Add(time.Until(g.lease.Until())+slack).UnixNano())
}

func (g *Group) followLease() {
	for ticks := time.Tick(renewEvery); ; {
		select {
		case <-g.released:
			return
		case <-ticks:
			_ = g.renew() // if no keeper can be started, the next tick tries again
		case <-g.lease.Context().Done():
			g.Signal(syscall.SIGKILL)
			return
		}
	}
}

// Signal sends a signal to the whole group, and reports whether anyone got it.
func (g *Group) Signal(signal syscall.Signal) bool { return syscall.Kill(-g.id, signal) == nil }

// Stop sends TERM, and KILL after the grace period, whether or not the group's
// leader is still there. The grace ends with the lease.
func (g *Group) Stop(grace time.Duration) {
	deadline := time.Now().Add(grace)
	for signal := syscall.SIGTERM; g.lease.Err() == nil && time.Now().Before(deadline); signal = 0 {
		if !g.Signal(signal) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	g.Signal(syscall.SIGKILL)
}

// Release ends the lease's hold on the group. What is left in it runs on until this process ends.
func (g *Group) Release() {
	close(g.released)
	if g.watching.Wait(); g.lease.Err() != nil {
		g.Signal(syscall.SIGKILL)
	}
	keeper.release(g.id)
}
