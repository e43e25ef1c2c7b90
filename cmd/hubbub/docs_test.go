package main

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"hubbub/testutil/harness"
	"hubbub/testutil/pgtest"
)

// The manual's YAML and links are checked in examples.

func manual(t *testing.T) (text string) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		must(t, err)
		text += string(content)
	}
	return text
}

// findAll returns the first group of each match. It wants one, so that no check passes idly.
func findAll(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func TestTheManualHasTheRealCommandsAndFlags(t *testing.T) {
	text, flagUse := manual(t), regexp.MustCompile(`--[a-z-]+`)
	flagsOf, allFlags := map[string][]string{}, []string{}
	for _, command := range kong.Must(&commands{}).Model.Children {
		for _, flag := range slices.Concat(command.AllFlags(false)...) {
			flagsOf[command.Name] = append(flagsOf[command.Name], "--"+flag.Name)
		}
		allFlags = append(allFlags, flagsOf[command.Name]...)
		if !regexp.MustCompile("`(hubbub )?" + command.Name + `\b`).MatchString(text) {
			t.Errorf("the manual lacks hubbub %s", command.Name)
		}
	}
	slices.Sort(allFlags)
	for _, flag := range slices.Compact(allFlags) {
		if flag != "--help" && !slices.Contains(flagUse.FindAllString(text, -1), flag) {
			t.Errorf("the manual lacks %s", flag)
		}
	}

	script := strings.Join(findAll(t, "(?s)```sh(\n.*?)```", text), "")
	for _, line := range append(findAll(t, "`hubbub ([a-z][^`]*)`", text), findAll(t, "\nhubbub ([^#\n]+)", script)...) {
		flags, known := flagsOf[strings.Fields(line)[0]]
		if !known || slices.ContainsFunc(flagUse.FindAllString(line, -1), func(flag string) bool { return !slices.Contains(flags, flag) }) {
			t.Errorf("there is no `hubbub %s`", line)
		}
	}
	for _, flag := range findAll(t, "`(--[a-z-]+)", text) {
		if !slices.Contains(allFlags, flag) {
			t.Errorf("no command has %s", flag)
		}
	}
}

func TestTheManualHasEveryKey(t *testing.T) {
	text := manual(t)
	for _, file := range []string{"config", "automation"} {
		schema, err := exec.Command("hubbub", "schema", file).Output()
		must(t, err)
		for _, key := range findAll(t, `"(\w+)": \{`, string(schema)) {
			isKeyword := slices.Contains([]string{"properties", "additionalProperties", "items"}, key)
			if !isKeyword && !regexp.MustCompile("`"+key+"`|\\b"+key+":").MatchString(text) {
				t.Errorf("the manual lacks the %s key %s", file, key)
			}
		}
	}
}

// followManual serves the starter automations, and one with the manual's webhook.
func followManual(t *testing.T, text string) *office {
	slack := harness.NewSlack()
	server := httptest.NewServer(slack)
	t.Cleanup(server.Close)
	t.Cleanup(slack.Close)
	o := &office{t: t, dir: t.TempDir()}
	o.want("nobody", "init", 0)
	o.write("hosts.csv", "web-3\n")
	o.write("automations/triage-alert.yaml", findAll(t, "(?s)```yaml\n(webhook:.*?)```", text)[0]+
		"name: Triage\nrisk: read\ninputs: [{name: alert}, {name: source}]\nsteps: [{action: wait, with: {for: 1s}}]")
	o.write("hubbub.yaml", `
listen: 127.0.0.1:0
metricsToken: metrics-token
people: {dana: {token: dana-token, mcpToken: dana-mcp, email: dana@example.com}}
groups: {admins: [ben@example.com]}
secrets: {HOOK_KEY: hook-key}
`+harness.SlackConfig(server.URL, true))
	o.process = serveIn(t, o.dir)
	return o
}

func runScript(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("sh", "-euc", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v from:\n%s%s", err, script, output)
	}
	return string(output)
}

func TestTheManualsCallsWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	text := manual(t)
	o := followManual(t, text)
	local := strings.NewReplacer("curl ", "curl -sS --fail-with-body ", "http://127.0.0.1:8080", o.url, "https://hubbub.example.com", o.url)
	for _, script := range findAll(t, "(?s)```sh\n(curl .*?)```", text) {
		if script = local.Replace(script); strings.Count(script, "://") != strings.Count(script, o.url+"/") {
			t.Fatalf("this would call another server:\n%s", script)
		}
		answer := runScript(t, o.dir, script, "TOKEN=dana-token", "DANA_MCP=dana-mcp", "HOOK_KEY=hook-key")
		if strings.Contains(answer, `"error":{`) { // MCP sends its errors with status 200
			t.Errorf("%s was answered with %s", script, answer)
		}
	}
}

func TestTheManualHasTheRealPathsAndMetrics(t *testing.T) {
	text := manual(t)
	o := followManual(t, text)
	_, api := o.get("/api/v2/openapi.json", "dana-token")
	for _, path := range findAll(t, "\\| `(?:GET|POST) (/[^`?]+)", text) {
		if !strings.Contains(api, `"`+path+`"`) {
			t.Errorf("the API lacks %s", path)
		}
	}
	_, metrics := o.get("/metrics", "metrics-token")
	served, written := findAll(t, `(?m)^(hubbub_\w+)`, metrics), findAll(t, "(?:\\||,) `(hubbub_\\w+)", text)
	slices.Sort(served)
	slices.Sort(written)
	if served, written = slices.Compact(served), slices.Compact(written); !slices.Equal(served, written) {
		t.Errorf("the metrics are %q, and the manual has %q", served, written)
	}
}

func TestTheManualsDumpRestoresACluster(t *testing.T) {
	t.Parallel()
	old, restored := pgtest.Database(t), pgtest.Database(t)
	o := &office{t: t, dir: t.TempDir(), config: "store: " + old}
	o.want("nobody", "init", 0)
	o.serve()
	id := o.want("ana", "run restart-service service=search --no-wait", 0)
	runScript(t, o.dir, findAll(t, "(?s)```sh\n(pg_dump .*?)```", manual(t))[0], "STORE_URL="+old, "EMPTY_DATABASE_URL="+restored,
		"PATH="+filepath.Dir(pgtest.Program(t, "pg_dump"))+":"+os.Getenv("PATH"))
	o.stop()

	o.config = "store: " + restored
	o.serve()
	o.want("ben", "approve "+id, 0)
	o.awaitStatus(id, "completed")
}
