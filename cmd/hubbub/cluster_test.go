package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hubbub/testutil/pgtest"
)

const storeKey = "storeKey: 6875626275622068756262756220687562627562206875626275622068756262\n"

// openCluster returns nodes that each have a folder of their own, with this one automation.
func openCluster(t *testing.T, size int, config, automation string) (nodes []*office) {
	t.Parallel()
	config += "store: " + pgtest.Database(t) + "\n"
	for range size {
		o := &office{t: t, dir: t.TempDir(), config: config}
		must(t, os.CopyFS(o.dir, fstest.MapFS{"automations/job.yaml": {Data: []byte(automation)}}))
		o.serve()
		nodes = append(nodes, o)
	}
	return nodes
}

// whoRan waits for a step to leave the file "ran", and returns that node and the other.
func whoRan(t *testing.T, nodes []*office) (runner, other *office) {
	i := -1
	eventually(t, "the step", func() bool {
		i = slices.IndexFunc(nodes, func(o *office) bool {
			_, err := os.Stat(filepath.Join(o.dir, "ran"))
			return err == nil
		})
		return i >= 0
	})
	return nodes[i], nodes[1-i]
}

func TestAStopReachesAStepOnAnotherNode(t *testing.T) {
	nodes := openCluster(t, 2, "", `{name: Job, risk: write, steps: [{id: a, action: shell, with: {run: "touch ../ran; sleep 600"}}]}`)
	id := nodes[0].want("ana", "run job --no-wait", 0)
	_, other := whoRan(t, nodes)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, other.url+"/api/v2/runs/"+id+"/stop", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer ana-token")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	other.awaitStatus(id, "cancelled")
}

func TestNodesShareLocksAndRateLimits(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	nodes := openCluster(t, 3, "policies: {default: {maxRunsPerHour: 9}}\n", fmt.Sprintf(
		`{name: Job, risk: write, lock: one, steps: [{id: a, action: shell, with: {run: 'echo in >> "$LOG"; sleep 0.1; echo out >> "$LOG"', env: {LOG: %q}}}]}`, log))
	var ids []string
	for i := range 9 {
		ids = append(ids, nodes[i%3].want("ana", "run job --no-wait", 0))
	}
	nodes[0].want("ana", "run job", 1, "9 runs an hour")
	for _, id := range ids {
		nodes[1].awaitStatus(id, "completed")
	}
	if turns, _ := os.ReadFile(log); string(turns) != strings.Repeat("in\nout\n", 9) {
		t.Errorf("the runs went %q", turns)
	}
}

const planAndApply = `
name: Job
inputs: [{name: password, secret: true}]
steps:
  - {id: plan, action: shell, with: {run: 'echo planned > "$DIR/plan"; touch ../ran', env: {DIR: "{{ run.dir }}"}}}
  - id: apply
    approval: {}
    action: shell
    with: {run: 'cat "$DIR/plan"; echo ${#P}', env: {DIR: "{{ run.dir }}", P: "{{ inputs.password }}"}}
`

func TestARunTakesItsFilesAndSecretsToAnotherNode(t *testing.T) {
	nodes := openCluster(t, 2, storeKey, planAndApply)
	id := nodes[0].want("ana", "run job password=correct-horse --no-wait", 0)
	runner, other := whoRan(t, nodes)
	other.awaitStatus(id, "awaiting_approval")
	runner.stop()

	other.want("ben", "approve "+id, 0)
	other.awaitStatus(id, "completed")
	other.want("ana", "runs --json "+id, 0, `planned\n13`)
}

func TestMigrateTakesARunsFilesAndSecretsAlong(t *testing.T) {
	t.Parallel()
	database := pgtest.Database(t)
	o := &office{t: t, dir: t.TempDir(), config: storeKey}
	must(t, os.CopyFS(o.dir, fstest.MapFS{"automations/job.yaml": {Data: []byte(planAndApply)}}))
	o.serve()
	id := o.want("ana", "run job password=correct-horse --no-wait", 0)
	o.awaitStatus(id, "awaiting_approval")
	o.kill()
	o.moveTo(database)
	must(t, os.RemoveAll(filepath.Join(o.dir, "data")))

	o.serve()
	o.want("ben", "approve "+id, 0)
	o.awaitStatus(id, "completed")
	o.want("ana", "runs --json "+id, 0, `planned\n13`)
}

func TestASessionAndItsLivePagesWorkOnAnyNode(t *testing.T) {
	nodes := openCluster(t, 2, "", restartWeb)
	jar, err := cookiejar.New(nil) // it goes by host, not by port
	must(t, err)
	browser := &http.Client{Jar: jar}
	read := func(response *http.Response, err error) string {
		must(t, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		must(t, err)
		return string(page)
	}
	read(browser.PostForm(nodes[0].url+"/console/signin", url.Values{"token": {"ana-token"}})) //nolint:bodyclose // read does
	id := nodes[0].want("ana", "run job host=web-3 --no-wait", 0)
	nodes[0].want("ben", "approve "+id, 0)
	eventually(t, "the report on the other node's page", func() bool {
		return strings.Contains(read(browser.Get(nodes[1].url+"/console/runs/"+id)), "Restarted web-3.") //nolint:bodyclose // read does
	})
}

func TestWhatAClusterRefuses(t *testing.T) {
	o := &office{t: t, dir: t.TempDir()}
	must(t, os.CopyFS(o.dir, fstest.MapFS{"automations/job.yaml": {Data: []byte(`{name: Job, steps: [{id: a, sensitive: true, action: shell, with: {run: date}}]}`)}}))
	for config, refusal := range map[string]string{
		"store: PostgreSQL://db/hubbub":             "job.yaml: it has secret values, and on PostgreSQL those need a key",
		"store: mysql://db/hubbub":                  "starts with postgres://",
		"store: host=db dbname=hubbub":              "starts with postgres://",
		"store: postgres://me:hunter2%@db/hubbub":   "percent-encoded",
		"{store: postgres://db/x, storeKey: abcde}": "64 hexadecimal digits",
	} {
		o.write("hubbub.yaml", config)
		if said := o.want("ben", "check", 1, refusal); strings.Contains(said, "hunter2") {
			t.Errorf("the password shows in %q", said)
		}
	}
	o.write("hubbub.yaml", "store: postgres://db/hubbub")
	o.want("ben", "backup copy.db", 1, "pg_dump")
}

func TestCheckLiveTriesTheDatabaseAndLeavesItUnused(t *testing.T) {
	o := &office{t: t, dir: t.TempDir()}
	database := pgtest.Database(t)
	t.Setenv("PGOPTIONS", "-c search_path=absent")
	o.write("hubbub.yaml", "store: "+database)
	o.want("nobody", "check", 0)
	o.want("nobody", "check --live", 1, "store: search_path names no schema")

	t.Setenv("PGOPTIONS", "")
	o.want("nobody", "check --live", 0, "store: ok")
	var tables int
	if pgtest.Exec(t, database, `SELECT count(*) FROM pg_stat_user_tables`, &tables); tables > 0 {
		t.Errorf("check made %d tables", tables)
	}

	o.write("hubbub.yaml", "store: "+strings.Replace(database, "?", "_absent?", 1))
	o.want("nobody", "check --live", 1, "does not exist")
}
