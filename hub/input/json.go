package input

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"hubbub/hub/data"
)

// maxPath bounds the dotted paths by which cards and forms name the values.
const maxPath = 1000

// straighten undoes what chat clients and word processors do to typed JSON.
var straighten = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "\u00a0", " ")

func (s Spec) parseJSON(raw any) (any, error) {
	text := data.Text(raw)
	if err := checkText(text); err != nil {
		return nil, err
	}
	bare := strings.TrimSpace(strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), "`\ufeff"), "json"))
	if !strings.HasPrefix(bare, "{") && !strings.HasPrefix(bare, "[") {
		return nil, wrongKindError{text, s}
	}
	value, err := data.Decode([]byte(bare))
	if err != nil { // only now, since valid JSON may have curly quotes inside its strings
		bare = straighten.Replace(invisible.Replace(bare))
		value, err = data.Decode([]byte(bare))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is not valid JSON (%w). Put names and text in double quotes, and close every bracket.", quote(text), err)
	case !jsontext.Value(bare).IsValid(jsontext.AllowInvalidUTF8(true)):
		return nil, errors.New("An object in the JSON has the same name twice. Keep one.")
	case longestPath(value) > maxPath:
		return nil, fmt.Errorf("The JSON is nested too deep: the names that lead to a value may have %d bytes in all. Flatten it.", maxPath)
	}
	return value, nil
}

func longestPath(value any) (longest int) {
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			longest = max(longest, len(".")+len(name)+longestPath(item))
		}
	case []any:
		for _, item := range value {
			longest = max(longest, len(".1")+longestPath(item))
		}
	}
	return longest
}
