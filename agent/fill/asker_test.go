package fill_test

import (
	"errors"
	"maps"
	"testing"

	"hubbub/agent/fill"
	"hubbub/hub/input"
)

func TestMeIsTheAskerWhereNobodyElseCouldBeMeant(t *testing.T) {
	c := input.Context{Person: func(text string) (string, error) {
		if name, ok := map[string]string{"me": "ana", "dana": "dana"}[text]; ok {
			return name, nil
		}
		return "", errors.New("unknown")
	}}
	for text, want := range map[string]any{
		"grant me access": "ana", "please give me access": "ana", "grant access to dana": "dana",
		"show me access": nil, "give me the access list": nil, "grant me and dana access": nil,
		"give me Ben's access": nil, "don't grant me access": nil, "grant access": nil,
	} {
		found := fill.Sentence(fill.Request{Text: text, Known: "grant-access", Context: c, Inputs: []input.Spec{{Name: "who", Type: input.Person, Required: true}}})
		if found.Values["who"] != want {
			t.Errorf("%q gave %v, want %v", text, found.Values["who"], want)
		}
	}
}

func TestBackticksAroundTheCommandAreNoValue(t *testing.T) {
	for text, want := range map[string]map[string]any{
		"`run remote-exec` host=web-3":        {"host": "web-3"},
		"run `remote-exec` host=web-3":        {"host": "web-3"},
		"`run remote-exec host=web-3` please": {"host": "web-3"},
		"run `uptime -p` host=web-3":          {"host": "web-3", "script": "uptime -p"},
	} {
		found := fill.Sentence(fill.Request{Text: text, Known: "remote-exec", Inputs: []input.Spec{{Name: "host"}, {Name: "script"}}})
		if !maps.Equal(found.Values, want) || found.Unused != nil {
			t.Errorf("%q gave %+v, want %v", text, found, want)
		}
	}
}
