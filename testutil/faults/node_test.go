package faults

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// shortStall outlasts Slack's wait for an acknowledgement, and longStall a lease.
	shortStall = 4 * time.Second
	longStall  = 14 * time.Second
	fullFor    = 2 * time.Second

	killed   = "nodes: SIGKILL"
	diskFull = "store: errors logged on a full disk"
)

func stalled(d time.Duration) string { return fmt.Sprintf("nodes: SIGSTOP (%v)", d) }

var (
	listening = regexp.MustCompile(`listen=(\S+)`)
	noSpace   = regexp.MustCompile(`file too large|SQLSTATE 53100`)
	panicked  = regexp.MustCompile(`^panic: |^fatal error: |panic serving|panicked|assistant panic`)
)

// A node is hubbub in a folder of its own, under a supervisor that restarts it.
type node struct {
	*world
	name, dir string
	life      atomic.Pointer[life] // nil unless it has a port
	pause     atomic.Int64         // before the next restart
	seized    sync.Mutex           // by a fault
}

type life struct {
	*os.Process
	address string
	over    chan struct{}
}

func (n *node) supervise() {
	log, err := os.Create(filepath.Join(n.t.ArtifactDir(), n.name+".log"))
	if !n.ok(err) {
		return
	}
	defer log.Close()
	for n.ok(n.live(log)) && n.sleep(50*time.Millisecond+time.Duration(n.pause.Swap(0))) {
	}
}

func (n *node) live(log io.Writer) error {
	cmd := exec.CommandContext(n.t.Context(), n.binary, "serve")
	cmd.Dir, cmd.Env = n.dir, append(os.Environ(), "NODE="+n.name)
	output, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	over := make(chan struct{})
	defer close(over)
	lines := bufio.NewScanner(io.TeeReader(output, log))
	for lines.Scan() {
		switch line := lines.Text(); {
		case n.life.Load() == nil && listening.MatchString(line):
			n.life.Store(&life{cmd.Process, listening.FindStringSubmatch(line)[1], over})
		case noSpace.MatchString(line):
			n.tally.add(diskFull)
		case panicked.MatchString(line):
			n.t.Errorf("%s: %s", n.name, line)
		}
	}
	n.life.Store(nil)
	if _ = cmd.Wait(); cmd.ProcessState.Exited() { // as it does if its store is away when it starts
		n.tally.add("nodes: exited by itself")
	}
	return lines.Err()
}

// serving waits until the node answers at path. It returns nil, and fails the test, if it never does.
func (n *node) serving(path string) (l *life) {
	direct := http.Client{Timeout: time.Second}
	answers := func() bool {
		if l = n.life.Load(); l == nil {
			return false
		}
		response, err := direct.Get("http://" + l.address + path)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	if !n.await(*patience, answers) {
		n.t.Errorf("%s does not answer at %s", n.name, path)
		return nil
	}
	return l
}

func (n *node) kill(downFor time.Duration) {
	if l := n.serving("/healthz"); l != nil {
		if n.pause.Store(int64(downFor)); n.ok(l.Kill()) {
			n.tally.add(killed)
			<-l.over
		}
	}
}

func (n *node) stall(d time.Duration) {
	if l := n.serving("/readyz"); l != nil && n.ok(l.Signal(syscall.SIGSTOP)) {
		n.tally.add(stalled(d))
		n.sleep(d)
		n.ok(l.Signal(syscall.SIGCONT))
	}
}

// fillDisk has the kernel refuse the node's every write to a file.
func (n *node) fillDisk() {
	if l := n.serving("/healthz"); l != nil {
		n.whileFull(func(full bool) {
			limit := map[bool]string{true: "--fsize=0:", false: "--fsize=unlimited:"}[full]
			n.ok(exec.Command("prlimit", "--pid", strconv.Itoa(l.Pid), limit).Run())
		})
	}
}

// whileFull keeps a disk full until that has been felt.
func (w *world) whileFull(set func(full bool)) {
	before := w.tally.count(diskFull)
	set(true)
	w.sleep(fullFor)
	w.await(5*fullFor, func() bool { return w.tally.count(diskFull) > before })
	set(false)
	w.tally.add("store: full disk")
}

// upsets counts the faults so far that cut a running step short.
func (w *world) upsets() int {
	return w.tally.count(killed) + w.tally.count(stalled(longStall)) + w.tally.count(databaseCrashed)
}

// seize does a fault to a node that is suffering no other.
func (w *world) seize(r *rand.Rand, do func(*node)) {
	for w.sleep(10 * time.Millisecond) {
		if n := w.nodes[r.IntN(len(w.nodes))]; n.seized.TryLock() {
			defer n.seized.Unlock()
			do(n)
			return
		}
	}
}

// A balancer sends each request to a random node, whatever that node's health.
type balancer struct {
	*world
	transport http.Transport
}

func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	l := b.nodes[rand.IntN(len(b.nodes))].life.Load()
	if l == nil {
		return nil, errors.New("the node is down")
	}
	r = r.Clone(r.Context())
	r.URL.Host = l.address
	return b.transport.RoundTrip(r)
}
