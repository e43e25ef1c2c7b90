package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// keeper is this process's link to its one keeper, which starts with the first Group.
var keeper = link{deadlines: map[int]int64{}}

// A link has no goroutine or timer, so it can begin in one synctest bubble and serve the next.
type link struct {
	mu        sync.Mutex
	cmd       *exec.Cmd
	orders    *os.File
	deadlines map[int]int64 // of the groups not yet released, for a keeper that takes over
}

func (l *link) ensure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.send("\n")
}

func (l *link) watch(group int, deadline int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deadlines[group] = deadline
	return l.send(fmt.Sprintln(group, deadline))
}

func (l *link) release(group int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.deadlines, group)
	_ = l.send(fmt.Sprintln(group, int64(never))) // with no keeper there is no deadline to lift
}

// send starts a keeper if there is none, or if someone has killed it.
func (l *link) send(line string) error {
	if l.cmd != nil {
		if _, err := l.orders.WriteString(line); err == nil {
			return nil
		}
		_, _, _ = l.cmd.Process.Kill(), l.cmd.Wait(), l.orders.Close() // it is dead, and only needs reaping
		l.cmd = nil
	}
	if err := l.start(); err != nil {
		return fmt.Errorf("start the keeper of hubbub's processes: %w", err)
	}
	for group, deadline := range l.deadlines {
		line += fmt.Sprintln(group, deadline)
	}
	_, err := l.orders.WriteString(line)
	return err
}

func (l *link) start() error {
	path, err := executable()
	if err != nil {
		return err
	}
	input, orders, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	cmd := &exec.Cmd{
		Path: path, Args: []string{keeperName}, Env: []string{"GOMAXPROCS=1"}, Dir: "/", Stdin: input,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // out of reach of what stops or kills hubbub's group
	}
	if err := cmd.Start(); err != nil {
		orders.Close()
		return err
	}
	l.cmd, l.orders = cmd, orders
	return nil
}
