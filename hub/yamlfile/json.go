package yamlfile

import (
	"encoding/json"
	"fmt"
	"regexp"

	"hubbub/hub/data"
)

// jsonEscape takes every escape in turn, so that the u after an escaped backslash starts none.
var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\.`)

// asYAML returns source as UTF-8, and spells out the characters that JSON
// escapes in two halves, which YAML refuses.
func asYAML(source []byte) []byte {
	if source = data.UTF8(source); !json.Valid(source) {
		return source
	}
	return jsonEscape.ReplaceAllFunc(source, func(escape []byte) []byte {
		var character string
		if len(escape) == 2 || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil {
			return escape
		}
		return []byte(character)
	})
}
