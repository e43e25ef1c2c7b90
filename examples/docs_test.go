package examples_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/catalog"
	"hubbub/hub/yamlfile"
	"hubbub/store"
)

func TestTheExampleConfigsPassCheck(t *testing.T) {
	for path, want := range map[string]int{"operations/hubbub.yaml": 8, "ai/hubbub.yaml": 3} {
		setup, faults := app.Load(path, nil)
		must(t, faults.Err())
		if faults = append(faults, setup.Advise(path, setup.Catalog, setup.World.Actions)...); len(faults) > 0 {
			t.Errorf("check warns:\n%v", faults)
		}
		if n := len(setup.Catalog.List(catalog.Everything)); n != want {
			t.Errorf("%s has %d automations, want %d", path, n, want)
		}
	}
}

var (
	yamlBlock   = regexp.MustCompile("(?ms)^( *)```yaml\n(.*?)^ *```")
	variableUse = regexp.MustCompile(`\$\{(\w+)\}`)
	secretUse   = regexp.MustCompile(`(?:secrets\.|secret: )([A-Z_]+)`)
	inputUse    = regexp.MustCompile(`inputs\.(\w+)`)
	// leftOut matches the faults of a fragment that mentions what it does not define.
	leftOut = regexp.MustCompile(`the config has no policy|is not a person or group|no input called`)
)

func TestEveryYAMLBlockInTheDocsLoads(t *testing.T) {
	blocks := 0
	for _, page := range manualPages(t) {
		text := readFile(t, page)
		for _, at := range yamlBlock.FindAllStringSubmatchIndex(text, -1) {
			blocks++
			before, margin := text[:at[0]], text[at[2]:at[3]]
			block := strings.ReplaceAll("\n"+text[at[4]:at[5]], "\n"+margin, "\n")[1:]
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(before, "\n")+1), func(t *testing.T) {
				config, automation := complete(t, block)
				if err := loadFiles(t, config, automation).Err(); err != nil {
					t.Errorf("%v\nin:\n%s", err, cmp.Or(automation, config))
				}
			})
		}
	}
	if blocks == 0 {
		t.Error("no block was found")
	}
}

func loadFiles(t *testing.T, config, automation string) yamlfile.Faults {
	for _, name := range mentions(variableUse, config) {
		t.Setenv(name, store.Digest(name)) // which also serves as a key
	}
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "automations"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "hubbub.yaml"), []byte(config), 0o600))
	if automation != "" {
		must(t, os.WriteFile(filepath.Join(dir, "automations", "block.yaml"), []byte(automation), 0o600))
	}
	_, faults := app.Load(filepath.Join(dir, "hubbub.yaml"), nil)
	return slices.DeleteFunc(faults, func(f yamlfile.Fault) bool { return leftOut.MatchString(f.Message) })
}

// surroundings is the config that the docs' automations take for granted.
const surroundings = `
providers: {main: {type: compatible, baseUrl: "http://model.test/v1"}}
assistant: {provider: main, model: small}
connections:
  mail: {type: smtp, host: mail.test, from: hubbub@example.com}
  tickets: {type: mcp, url: "http://tickets.test/mcp"}
secrets:
`

// complete makes whole files of a block, which is a piece of a config, a piece of
// an automation, steps, one step, or the arguments of ai.extract.
func complete(t *testing.T, block string) (config, automation string) {
	var parsed any
	must(t, yaml.Unmarshal([]byte(block), &parsed))
	keys, _ := parsed.(map[string]any)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return keys[name] != nil })
	}
	step := strings.ReplaceAll(block, "\n", "\n  ") + "\n"
	switch _, isList := parsed.([]any); {
	case has("scrape_configs"): // Prometheus' own, of which only the syntax is checked
		return "", ""
	case isList:
		automation = "name: Block\nsteps:\n" + block
	case has("action"):
		automation = "name: Block\nsteps:\n- " + step
	case has("with"):
		automation = "name: Block\nsteps:\n- action: ai.extract\n  " + step
	case has("name", "inputs", "steps", "onFailure", "finally", "lock", "approval", "schedule", "webhook"):
		if automation = block; !has("name") {
			automation += "name: Block\n"
		}
		if !has("steps") {
			automation += "steps: [{action: wait, with: {for: 1s}}]\n"
		}
	default:
		return block, ""
	}
	if !has("inputs") {
		automation += "inputs:\n"
		for _, name := range mentions(inputUse, block) {
			automation += "- {name: " + name + ", required: false}\n"
		}
	}
	config = surroundings
	for _, name := range mentions(secretUse, block) {
		config += "  " + name + ": a-secret\n"
	}
	return config, automation
}

func mentions(use *regexp.Regexp, text string) (names []string) {
	for _, match := range use.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}
