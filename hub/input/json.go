package input

import (
	"fmt"
	"strings"

	"hubbub/hub/data"
)

// straighten undoes what chat clients and word processors do to typed JSON.
var straighten = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "\u00a0", " ")

func (s Spec) parseJSON(raw any) (any, error) {
	text := data.Text(raw)
	if err := checkText(text); err != nil {
		return nil, err
	}
	bare := strings.TrimSpace(strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), "`"), "json"))
	if !strings.HasPrefix(bare, "{") && !strings.HasPrefix(bare, "[") {
		return nil, wrongKindError{text, s}
	}
	value, err := data.Decode([]byte(bare))
	if err != nil { // only now, since valid JSON may have curly quotes inside its strings
		value, err = data.Decode([]byte(straighten.Replace(invisible.Replace(bare))))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON (%w). Put names and text in double quotes, and close every bracket.", quote(text), err)
	}
	return value, nil
}
