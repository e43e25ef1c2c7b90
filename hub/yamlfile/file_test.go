package yamlfile_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hubbub/hub/data"
	"hubbub/hub/yamlfile"
)

type document struct {
	Name    string         `yaml:"name"`
	Enabled bool           `yaml:"isEnabled"`
	Tags    []string       `yaml:"tags"`
	With    map[string]any `yaml:"with"`
	Cost    float64        `yaml:"cost"`
	Parts   []document     `yaml:"parts"`
}

func decode(source string) (d document, faults yamlfile.Faults) {
	file := yamlfile.File{Name: "a.yaml"}
	file.Decode([]byte(source), &d)
	return d, file.Faults
}

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEverySpellingOfAFileReadsTheSame(t *testing.T) {
	const (
		clean   = "name: Hi 😀\nisEnabled: true\ntags: ['a/b \\ud83d']\n"
		escaped = "{\n\t\"name\":\t\"Hi \\ud83d\\ude00\",\n\t\"isEnabled\":true,\n\t\"tags\": [\"a\\/b \\\\ud83d\"]\n}\n"
	)
	want := document{Name: "Hi 😀", Enabled: true, Tags: []string{`a/b \ud83d`}}
	for name, source := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\uFEFF" + clean,
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16 LE":             utf16(clean, unicode.LittleEndian),
		"UTF-16 BE":             utf16(clean, unicode.BigEndian),
		"hard space at the end": strings.Replace(clean, "true", "true\u00a0", 1),
		"document marks":        "---\n" + clean + "---\n",
		"letter case":           "Name: Hi 😀\nISENABLED: Yes\ntags: a/b \\ud83d",
		"JSON":                  escaped,
		"JSON from Windows":     utf16(strings.ReplaceAll(escaped, "\n", "\r\n"), unicode.LittleEndian),
	} {
		if got, faults := decode(source); faults != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, faults)
		}
	}
}

func TestValuesStayAsTheyWereWritten(t *testing.T) {
	for written, want := range map[string]string{
		`0123`: `"0123"`, `2026-03-01`: `"2026-03-01"`, `0x1F`: `"0x1F"`, `12:30`: `"12:30"`, `no`: `"no"`, `"12"`: `"12"`,
		`12`: `12`, `1.10`: `1.10`, `12345678901234567890`: `12345678901234567890`, `True`: `true`, `~`: `null`,
	} {
		got, faults := decode("with:\n  value: " + written)
		if text := data.JSON(got.With["value"]); faults != nil || text != want {
			t.Errorf("%s is read as %s, %v", written, text, faults)
		}
	}
}

func TestAnOwnKeyReplacesAMergedOneWhole(t *testing.T) {
	got, faults := decode("parts:\n- &first {name: a, with: {force: true}}\n- {<<: *first, with: {dry: true}}")
	if want := (document{Name: "a", With: map[string]any{"dry": true}}); faults != nil || !reflect.DeepEqual(got.Parts[1], want) {
		t.Errorf("got %+v, %v", got, faults)
	}
}

func TestFaultsHaveFileAndLine(t *testing.T) {
	for _, c := range []struct{ source, place, message string }{
		{"name: a\ntgas: [x]", "a.yaml:2: ", `unknown key "tgas": did you mean "tags"?`},
		{"\uFEFFname: a\r\n\r\ntgas: [x]\r\n", "a.yaml:3: ", "unknown key"},
		{"{\n\t\"name\": \"\\ud83d\\ude00\",\n\t\"tgas\": []\n}", "a.yaml:3: ", "unknown key"},
		{"name: a\nNAME: b", "a.yaml:2: ", "already set on line 1"},
		{"tags: []\nname: {{ inputs.x }}", "a.yaml:2: ", "put quotes around"},
		{"tags: []\nname: {{ inputs.x }} and more", "a.yaml:2: ", "put quotes around"},
		{utf16("tags: []\nname: {{ inputs.x }} and more", unicode.LittleEndian), "a.yaml:2: ", "put quotes around"},
		{"with:\n\ta: 1", "a.yaml:2: ", "spaces, not tabs"},
		{"name: Note: this", "a.yaml:1: ", "needs quotes"},
		{"name: “a”", "a.yaml:1: ", "curly quotes"},
		{"isEnabled: maybe", "a.yaml:1: ", "true or false"},
		{"tags: a, b", "a.yaml:1: ", "expected a list"},
		{"name: [a]", "a.yaml:1: ", "a single value"},
		{"name: a\n---\nname: b", "a.yaml:3: ", "a second document"},
		{"name:\u00a0a\ntags: []", "a.yaml:1: ", "non-breaking space"},
		{"tags: []\nname:\u00a0a", "a.yaml:2: ", "non-breaking space"},
		{"name\u00a0: a", "a.yaml:1: ", "non-breaking space"},
		{"with:\n\u00a0\u00a0a: 1", "a.yaml:2: ", "non-breaking space"},
		{"name: |\n  Prix\u00a0: 3\n  ```\ntgas: []", "a.yaml:4: ", "unknown key"},
		{"```yaml\nname: a", "a.yaml:1: ", "Markdown code fence"},
		{"name: a\n```\n", "a.yaml:2: ", "Markdown code fence"},
		{"tags: []\nname: caf\xe9\n", "a.yaml:", "save the file as plain text in UTF-8"},
		{"tags: []\n# caf\xe9 au lait\n", "a.yaml:2: ", "UTF-8"},
		{"name: ! inputs.dry", "a.yaml:1: ", "a leading !"},
		{"name: !inputs.dry && ok", "a.yaml:1: ", "a leading !"},
		{"name: #ops", "a.yaml:1: warning: ", "starts a comment"},
		{"name: Ticket #12 again", "a.yaml:1: warning: ", "starts a comment"},
		{"tags:\n- #ops\n- b", "a.yaml:2: ", "item is empty"},
		{"with: {n: 1,000}", "a.yaml:1: ", "a comma in it needs quotes"},
		{"with: {text: hi, there, empty: }", "a.yaml:1: ", `"there" has no value`},
		{"with: {n:1}", "a.yaml:1: ", "a colon needs a space"},
		{"with:\n  “a”: 1", "a.yaml:2: ", "curly quotes"},
		{"with:\n  \u00a0\u00a0a: 1", "a.yaml:2: ", "non-breaking space"},
		{"// note: this\nname: a", "a.yaml:1: ", "does not start a comment"},
		{"cost: nan", "a.yaml:1: ", "Give a number"},
		{"cost: 1.000", "a.yaml:1: ", "1 or 1000"},
	} {
		_, faults := decode(c.source)
		if got := faults.Error(); len(faults) != 1 || !strings.HasPrefix(got, c.place) || !strings.Contains(got, c.message) {
			t.Errorf("%q gives %q, want %s%s", c.source, got, c.place, c.message)
		}
	}
}

func TestAFilePastALimitIsRefusedOnce(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("with:\n  a0: &a0 [x]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for name, source := range map[string]string{
		"aliases of aliases":     bomb.String(),
		"aliases of a long text": "name: &a " + strings.Repeat("x", 100_000) + "\ntags: [" + strings.Repeat("*a,", 1000) + "]",
		"a list within itself":   "with: {a: &a [*a, *a]}",
		"a merge of itself":      "with: &a {<<: [*a, *a]}",
		"a part of itself":       "parts: &a [{parts: *a}]",
		"aliases of templates":   "name: &a '" + strings.Repeat("{{1}}", 1000) + "'\ntags: [" + strings.Repeat("*a,", 10) + "]",
		"deep":                   "with: {a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}",
		"large":                  "name: " + strings.Repeat("x", yamlfile.MaxBytes),
	} {
		file := yamlfile.File{Name: "a.yaml"}
		if file.Decode([]byte(source), &document{}) || len(file.Faults) != 1 || !strings.Contains(file.Faults.Error(), " over ") {
			t.Errorf("%s: faults are %.300s", name, file.Faults)
		}
	}
}

func TestAMergedKeyCountsAsWritten(t *testing.T) {
	file := yamlfile.File{Name: "a.yaml"}
	file.Decode([]byte("parts:\n- &first {tags: }\n- {<<: *first}"), &document{})
	if second := file.Root().Key("parts").Index(1); !second.Key("tags").Written() || second.Key("name").Written() {
		t.Error("only tags is written in the second part")
	}
}

func TestFaultsAreFewAndShort(t *testing.T) {
	_, faults := decode("isEnabled: " + strings.Repeat("x", 50_000) + "\ntags: [" + strings.Repeat("[],", 5000) + "]")
	if text := faults.Error(); len(text) > 10_000 || !strings.Contains(text, "true or false") || !strings.Contains(text, "more faults") {
		t.Errorf("got %d bytes: %.2000s", len(text), text)
	}
}

func FuzzJSONIsReadAsJSON(f *testing.F) {
	for _, seed := range []string{`1.10`, `"a\/b \ud83d\ude00"`, `{"<<": [null, true, "~"], "#": {}}`, "[\n\t-1e3\n]", `"“a”"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := data.Decode([]byte(text))
		got, faults := decode(`{"with": {"value": ` + text + `}}`)
		if err != nil || faults != nil {
			return
		}
		if value, _ := data.Decode([]byte(data.JSON(got.With["value"]))); !data.Equal(value, want) {
			t.Errorf("%s is read as %s", text, data.JSON(value))
		}
	})
}
