package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
)

func TestASchemaTooIntricateToCheckIsLeftToItsServer(t *testing.T) {
	nested := func(levels int) string {
		return strings.Repeat(`{"type": "object", "properties": {"a":`, levels) + "{}" + strings.Repeat("}}", levels)
	}
	forked := func(levels int) string {
		defs := []string{fmt.Sprintf(`"d%d": {"type": "object"}`, levels)}
		for i := range levels {
			defs = append(defs, fmt.Sprintf(`"d%d": {"anyOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i, i+1))
		}
		return `{"properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": {` + strings.Join(defs, ",") + "}}"
	}
	for written, checked := range map[string]bool{nested(49): true, nested(2000): false, forked(8): true, forked(200): false} {
		var root schema.Node
		if err := json.Unmarshal([]byte(written), &root); err != nil {
			t.Fatal(err)
		}
		if _, err := schema.New(root).Prepare(data.Object{"a": true}); (err != nil) != checked {
			t.Errorf("%.60s, of %d bytes: got %v", written, len(written), err)
		}
	}
}

func FuzzPrepare(f *testing.F) {
	f.Add(`{"properties": {"a": {"type": "integer"}, "b": {"type": "array", "items": {"type": "string"}}}, "required": ["a"]}`, `{"A": "1", "b": 2}`)
	f.Add(`{"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#"}, {"$ref": "#/$defs/a"}], "properties": {"a": {"$ref": "#"}}}}}`, `{"a": {"a": 1}}`)
	f.Add(`{"oneOf": [{"properties": {"a": {"anyOf": [{"type": ["null", "string"], "pattern": "(?=a)"}, {"enum": [1]}]}}}]}`, `{"a": true}`)
	f.Fuzz(func(t *testing.T, written, given string) {
		var root, arguments data.Object
		if json.Unmarshal([]byte(written), &root) != nil || json.Unmarshal([]byte(given), &arguments) != nil {
			return
		}
		if prepared, err := schema.New(schema.Node(root)).Prepare(arguments); err == nil && len(prepared) > len(arguments) {
			t.Errorf("%s became %s", given, data.JSON(prepared))
		}
	})
}
