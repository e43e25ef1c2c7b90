package mcpclient

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"hubbub/hub/builtin"
	"hubbub/hub/process"
)

const (
	grace      = time.Second // after its input is closed, and again after TERM
	writeLimit = 30 * time.Second
)

// child is a server's process. The library's own would leave what a launcher
// such as npx has started, and cannot tell whether a request reached it.
type child struct {
	stdin, stdout *os.File
	stderr        tail // to be read after stop
	written       atomic.Int64
	group         *process.Group
	gone          chan struct{}
}

func start(config Config) (*child, error) {
	cmd := exec.Command(config.Command[0], config.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = config.Dir, builtin.Environment(), grace
	for name, value := range config.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}

	input, stdin, inErr := os.Pipe()
	stdout, output, outErr := os.Pipe()
	defer input.Close()
	defer output.Close()
	c := &child{stdin: stdin, stdout: stdout, gone: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, &c.stderr
	err := errors.Join(inErr, outErr)
	if err == nil {
		c.group, err = process.Start(cmd, nil) // it serves many steps, under whichever lease
	}
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		defer close(c.gone)
		_ = cmd.Wait() // the session learns of it when the output ends
		c.group.Signal(syscall.SIGKILL)
		c.group.Release()
	}()
	return c, nil
}

// Write sends a message. One that fails has left the stream unusable.
func (c *child) Write(message []byte) (int, error) {
	_ = c.stdin.SetWriteDeadline(time.Now().Add(writeLimit)) // if it is closed, Write says so
	n, err := c.stdin.Write(message)
	if err != nil {
		return n, fmt.Errorf("%w: %w", transport.ErrTransportClosed, err)
	}
	c.written.Add(1)
	return n, nil
}

// Close asks the server to exit.
func (c *child) Close() error { return c.stdin.Close() }

func (c *child) stop() {
	defer c.stdout.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-c.gone:
			return
		case <-time.After(grace):
			c.group.Signal(signal)
		}
	}
	<-c.gone
}

// tail keeps the end of a stream, where a failing program says why.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const most = 1000
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-most):]
	return len(p), nil
}
