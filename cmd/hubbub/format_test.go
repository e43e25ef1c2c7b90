package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hubbub/hub/data"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
	"hubbub/testutil/pgtest"
)

// A folder of testdata/formats holds what the first release of a format stored, in
// each kind of store, and what that release said of it. It never changes.
var newFormat = flag.String("new-format", "", "store a fixture in this `folder` of testdata/formats")

// Nothing in a fixture may expire.
const fixtureConfig = storeKey + `
retentionDays: 36500
policies: {default: {maxWaitSeconds: 2000000000}}
`

var fixtureListings = map[string]string{"runs.jsonl": "runs --json --limit 0", "audit.jsonl": "audit --json --limit 0"}

// openFixture returns an office that has the fixture's automations and a Slack, and is not serving yet.
func openFixture(t *testing.T, folder string) (*office, *site) {
	o := &office{t: t, dir: t.TempDir()}
	slack := &site{Slack: harness.NewSlack(), t: t}
	api := httptest.NewServer(slack.Slack)
	t.Cleanup(api.Close)
	t.Cleanup(slack.Close)
	o.config = fixtureConfig + harness.SlackConfig(api.URL, false)
	must(t, os.CopyFS(filepath.Join(o.dir, "automations"), os.DirFS(filepath.Join(folder, "automations"))))
	return o, slack
}

func (o *office) stop() {
	must(o.t, o.Process.Signal(syscall.SIGTERM))
	must(o.t, o.Wait())
}

func (o *office) moveTo(database string) {
	o.config += "\nstore: " + database + "\n"
	o.write("hubbub.yaml", o.config)
	o.want("nobody", "migrate", 0, "Moved")
}

func TestEveryFormatOpensWhole(t *testing.T) {
	if *newFormat != "" {
		storeFixture(t, filepath.Join("testdata/formats", *newFormat))
	}
	folders, _ := filepath.Glob("testdata/formats/*")
	if len(folders) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, folder := range folders {
		file := func(o *office) {
			must(o.t, os.Mkdir(filepath.Join(o.dir, "data"), 0o700))
			o.write("data/hubbub.db", string(unzipped(o.t, folder+"/hubbub.db.gz")))
		}
		for name, restore := range map[string]func(*office){
			"file": file,
			"migrated": func(o *office) {
				file(o)
				o.moveTo(pgtest.Database(o.t))
			},
			"postgres": func(o *office) {
				database := pgtest.Database(o.t)
				psql := exec.Command(pgtest.Program(o.t, "psql"), "--set", "ON_ERROR_STOP=1", database)
				psql.Stdin = bytes.NewReader(unzipped(o.t, folder+"/postgres.sql.gz"))
				if output, err := psql.CombinedOutput(); err != nil {
					o.t.Fatalf("psql: %v\n%s", err, output)
				}
				o.config += "\nstore: " + database + "\n"
			},
		} {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) {
				t.Parallel()
				o, slack := openFixture(t, folder)
				restore(o)
				o.serve()
				wantWhole(o, slack, folder)
			})
		}
	}
}

// wantWhole checks that all is as it was, and that what waited can go on.
func wantWhole(o *office, slack *site, folder string) {
	for name, command := range fixtureListings {
		then, err := os.ReadFile(filepath.Join(folder, name))
		must(o.t, err)
		now := o.want("ben", command, 0)
		for line := range strings.Lines(string(then)) {
			if !strings.Contains(now, strings.TrimSpace(line)) && !holdsAll(o.t, now, line) {
				o.t.Errorf("%s no longer has %s", command, line)
			}
		}
	}
	for line := range strings.Lines(o.want("ben", "runs --status awaiting_approval", 0)) {
		id := strings.Fields(line)[0]
		o.want("ben", "approve "+id, 0)
		eventually(o.t, "the run's end", func() bool { return strings.Contains(o.want("ben", "runs "+id, 0), " is completed") })
	}
	o.want("ben", "runs "+strings.Fields(o.want("ben", "runs --automation rotate", 0))[0], 0, "Used a password of 13 characters on plan-7.")
	slack.await("", "Restarted web-3.")
	_, err := slack.Say("UANA", harness.SlackChannel, "", "<@"+fakeslack.BotUserID+"> list schedules")
	must(o.t, err)
	slack.await("", "Echo")
	if ran, _ := os.ReadFile(filepath.Join(o.dir, "ran")); string(ran) != "web-3\n" {
		o.t.Errorf("the steps ran for %q, want only web-3", ran)
	}
}

// holdsAll reports whether one of the lines has each value of the old one. It may have more.
func holdsAll(t *testing.T, lines, old string) bool {
	leaves := func(line string) map[string]bool {
		var object data.Object
		must(t, json.Unmarshal([]byte(line), &object))
		set := map[string]bool{}
		for _, leaf := range object.Leaves() {
			set[data.JSON(leaf)] = true
		}
		return set
	}
	for line := range strings.Lines(lines) {
		has, all := leaves(line), true
		for leaf := range leaves(old) {
			all = all && has[leaf]
		}
		if all {
			return true
		}
	}
	return false
}

func TestMigrateRefusesWhatWouldLoseOrDouble(t *testing.T) {
	o := openOffice(t)
	database := pgtest.Database(t)
	o.want("ana", "run restart-web host=web-3 --no-wait", 0)
	o.want("nobody", "migrate", 1, "name the database")
	o.want("nobody", "migrate --to "+database, 1, "stop that one first")
	o.want("ben", "backup copy.db", 0)
	o.stop()
	o.write("data/hubbub.db.key", "hubbub hubbub hubbub hubbub hubb")
	o.want("nobody", "migrate --to "+database, 1, "set storeKey to")

	o.config = storeKey
	o.moveTo(database)
	o.want("nobody", "migrate", 1, "moved already")
	o.want("nobody", "migrate --from other.db", 1, "no such file")
	o.want("nobody", "migrate --from copy.db", 1, "used that database already")
	for _, kept := range []string{"copy.db", "data/hubbub.db.migrated"} {
		_, err := os.Stat(filepath.Join(o.dir, kept))
		must(t, err)
	}
}

// storeFixture is called once for each format, on a folder with a copy of the last one's automations.
func storeFixture(t *testing.T, folder string) {
	o, slack := openFixture(t, folder)
	o.serve()
	o.want("ana", "run echo text=héllo", 0)
	o.want("ana", "run echo text=x code=3", exitFailed)
	o.want("ben", "reject --reason frozen "+o.want("ana", "run restart-web host=web-1 --no-wait", 0), 0)
	o.awaitStatus(o.want("ana", "run rotate password=correct-horse --no-wait", 0), "awaiting_approval")
	slack.ask()
	_, err := slack.Say("UANA", harness.SlackChannel, "", "<@"+fakeslack.BotUserID+"> run echo text=hi on the 1st of every month at 8am")
	must(t, err)
	question := slack.await("", "08:00")
	must(t, slack.Click("UANA", question, "Run"))
	for name, command := range fixtureListings {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(o.want("ben", command, 0)+"\n"), 0o600))
	}
	o.stop()
	o.want("nobody", "backup copy.db", 0)
	file, err := os.ReadFile(filepath.Join(o.dir, "copy.db"))
	must(t, err)
	writeZipped(t, folder+"/hubbub.db.gz", file)

	database := pgtest.Database(t)
	o.moveTo(database)
	dump, err := exec.Command(pgtest.Program(t, "pg_dump"), "--no-owner", database).Output()
	must(t, err)
	writeZipped(t, folder+"/postgres.sql.gz", dump)
}

func writeZipped(t *testing.T, path string, content []byte) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(content)
	must(t, err)
	must(t, w.Close())
	must(t, os.WriteFile(path, zipped.Bytes(), 0o600))
}

func unzipped(t *testing.T, path string) []byte {
	zipped, err := os.ReadFile(path)
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	must(t, err)
	content, err := io.ReadAll(r)
	must(t, err)
	return content
}
