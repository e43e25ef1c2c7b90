package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"hubbub/testutil/harness"
	"hubbub/testutil/pgtest"
)

const (
	// Each desk is a person with a channel of their own, and one task at a time.
	desks = 400
	// Approvers are in every channel. So is the robot, which asks over REST.
	approvers = 12
	robot     = "robot"
	// botURL is reached through the balancer.
	botURL = "http://hubbub.test"
)

func desk(n int) string     { return fmt.Sprint("desk", n) }
func approver(n int) string { return fmt.Sprint("approver", n%approvers) }

type setting struct {
	nodes      int
	database   *pgtest.Server // nil for bbolt
	socketMode bool
	flaky      bool
	more       fstest.MapFS // automations besides those in testdata
}

// world is the nodes and all that is around them.
type world struct {
	setting
	t      *testing.T
	binary string
	began  time.Time
	tally  tally
	nodes  []*node
	client *http.Client
	target target
	chats  []*chat

	freeDesks chan int
	tasks     []*task
	working   sync.WaitGroup
}

func newWorld(t *testing.T, s setting) *world {
	if _, err := exec.LookPath("prlimit"); err != nil && s.database == nil {
		t.Skip("there is no prlimit on PATH to fill the disk with")
	}
	w := &world{
		setting: s, t: t, binary: filepath.Join(t.TempDir(), "hubbub"), freeDesks: make(chan int, desks),
		tally: tally{counts: map[string]int{}}, target: target{calls: map[string][]call{}},
	}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", w.binary, "hubbub/cmd/hubbub").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for n := range desks {
		w.freeDesks <- n
	}
	w.client = &http.Client{Transport: &balancer{world: w, transport: http.Transport{MaxIdleConnsPerHost: 64}}}
	slack, slackConfig := newSlack(w)
	teams, teamsConfig := newTeams(w)
	w.chats = []*chat{newChat(slack), newChat(teams)}

	files := fstest.MapFS{"hubbub.yaml": {Data: []byte(strings.Join([]string{w.config(), slackConfig, teamsConfig}, "\n"))}}
	maps.Copy(files, s.more)
	for i := range s.nodes {
		n := &node{world: w, name: fmt.Sprint("hubbub-node-", i), dir: t.TempDir()}
		w.nodes = append(w.nodes, n)
		w.ok(errors.Join(os.CopyFS(n.dir, files), os.CopyFS(n.dir, os.DirFS("testdata"))))
	}
	var supervisors sync.WaitGroup
	t.Cleanup(supervisors.Wait)
	for _, n := range w.nodes {
		supervisors.Go(n.supervise)
	}
	if slices.ContainsFunc(w.nodes, func(n *node) bool { return n.serving("/readyz") == nil }) || !w.await(*patience, teams.install) {
		t.Fatal("the bot did not start; -artifacts keeps its logs")
	}
	w.began = time.Now()
	return w
}

// regulars returns the approvers and the robot.
func regulars() (names []string) {
	for n := range approvers {
		names = append(names, approver(n))
	}
	return append(names, robot)
}

func (w *world) config() string {
	var config strings.Builder
	fmt.Fprintf(&config, `
listen: 127.0.0.1:0
secrets: {TARGET: %q, NODE: "${NODE}"}
providers: {main: {type: compatible, baseUrl: "%s/v1"}}
assistant: {provider: main, model: fake}
policies: {default: {maxRunsPerHour: 1000000}, hasty: {maxWaitSeconds: %v}}
groups: {admins: [%s]}
people:
`, w.serve(&w.target), w.serve(w.flaky("model", http.HandlerFunc(w.model), 10, 1)), hastyWait.Seconds(), strings.Join(regulars()[:approvers], ", "))
	for _, name := range regulars() {
		fmt.Fprintf(&config, "  %s: {slack: %s, teams: %s, token: %s-token}\n", name, harness.SlackID(name), harness.TeamsID(name), name)
	}
	if w.database != nil {
		fmt.Fprintf(&config, "store: %s\nstoreKey: %s\n", w.database.URL, strings.Repeat("5e", 32))
	}
	return config.String()
}

func (w *world) serve(handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

// ok fails the test on an error, unless the test is over.
func (w *world) ok(err error) bool {
	if w.t.Helper(); err != nil && w.t.Context().Err() == nil {
		w.t.Error(err)
	}
	return err == nil
}

func (w *world) sleep(d time.Duration) bool { return sleep(w.t.Context(), d) }

func (w *world) await(limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(w.t.Context(), limit)
	defer cancel()
	return await(ctx, done)
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// await asks less and less often, down to once a second.
func await(ctx context.Context, done func() bool) bool {
	for pause := 20 * time.Millisecond; !done(); pause = min(pause*5/4, time.Second) {
		if !sleep(ctx, pause) {
			return false
		}
	}
	return true
}

// finish waits for the tasks, judges them, and checks that each wanted key is in the tally.
func (w *world) finish(wanted ...string) {
	w.working.Wait()
	took := time.Since(w.began).Round(time.Second)
	w.sleep(2 * time.Second) // for what should not come

	var cases []evidence
	for _, k := range w.tasks {
		e := k.gather()
		cases = append(cases, e)
		w.tally.add("endings: " + string(e.ending()))
		if len(e.reports()) > 1 {
			w.tally.add("repeats: reports on " + e.platform)
		}
		if e.repeatedAStep() {
			w.tally.add("repeats: tasks with an idempotent step")
		}
	}
	var strays []message
	for _, c := range w.chats {
		strays = append(strays, c.strays()...)
		w.wantNoViolations(c.name(), c.violations())
	}
	findings := judge(cases, strays)
	var all []byte
	for _, f := range findings {
		all = fmt.Appendf(all, "%s\n%s\n\n", f.charge, f.evidence)
		if w.tally.add("FINDINGS: " + f.charge); w.tally.count("FINDINGS: "+f.charge) <= 3 {
			w.t.Errorf("%s\n%s", f.charge, f.evidence)
		}
	}
	w.ok(os.WriteFile(filepath.Join(w.t.ArtifactDir(), "findings"), all, 0o600))
	w.t.Logf("-seed %d: %d tasks in %v, %d findings%v", *seed, len(cases), took, len(findings), &w.tally)
	for _, key := range wanted {
		if w.tally.count(key) == 0 {
			w.t.Errorf("this never happened, so the run proves nothing about it: %s", key)
		}
	}
}
