package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

// validator checks YAML as an editor would, against what `hubbub schema` prints.
func validator(t *testing.T, of string) func(string) error {
	printed, err := exec.Command("hubbub", "schema", of).Output()
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(printed))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	must(t, err)
	return func(text string) error {
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		encoded, err := json.Marshal(value)
		must(t, err)
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		must(t, err)
		return schema.Validate(value)
	}
}

func TestTheSchemasFitTheFiles(t *testing.T) {
	config, automation := validator(t, "config"), validator(t, "automation")
	files, err := doublestar.FilepathGlob("../../examples/**/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatal("found no examples:", err)
	}
	for _, name := range append(files, "starter.yaml", "packaging/hubbub.yaml") {
		text, err := os.ReadFile(name)
		must(t, err)
		validate := config
		if bytes.Contains(text, []byte("\nsteps:")) {
			validate = automation
		}
		if err := validate(string(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	uncommented := regexp.MustCompile(`(?m)^# ( *[a-zA-Z_]+:( |$))`).ReplaceAllString(string(starterConfig), "$1")
	if err := config(uncommented); err != nil || !strings.Contains(uncommented, "\nslack:") {
		t.Errorf("the starter with every section: %v", err)
	}

	for text, validate := range map[string]func(string) error{
		"timzone: UTC":                                 config,
		"people: {ana: {tokn: x}}":                     config,
		"policies: {a: {maxToolCalls: many}}":          config,
		"{name: A}":                                    automation,
		"{name: A, steps: [{acton: shell}]}":           automation,
		"{name: A, steps: [], risk: reed}":             automation,
		"{name: A, steps: [], inputs: [{defalt: ''}]}": automation,
	} {
		if validate(text) == nil {
			t.Errorf("%s passes", text)
		}
	}
}
