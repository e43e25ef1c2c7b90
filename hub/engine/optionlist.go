package engine

import (
	"cmp"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

const (
	maxOptions     = 5000
	maxOptionBytes = 300
)

// optionsIn reads a list of options out of an action's output, whose text is under gist.
func optionsIn(output data.Object, gist string, pick *guardrails.Expression, mask func(string) string) ([]string, error) {
	fault := func(format string, args ...any) ([]string, error) {
		return nil, guardrails.Errorf(guardrails.Configuration, format, args...)
	}
	if output["truncated"] == true {
		return fault("The output is too long to be read whole. Have the call list fewer.")
	}
	list := output["json"]
	switch list.(type) {
	case []any, map[string]any:
	default:
		list = output[gist]
	}
	if pick != nil {
		picked, err := pick.Eval(map[string]any{"output": map[string]any(output)})
		if err != nil {
			return fault("In pick: %v.", err)
		}
		list, _ = data.Decode([]byte(data.JSON(picked))) // an expression has list types of its own
	}
	items, isList := list.([]any)
	if text, isText := list.(string); isText {
		for line := range strings.Lines(mask(text)) { // before it is cut, as a secret may have several lines
			items = append(items, line)
		}
	} else if !isList {
		return fault("The output is not a list. Point to one with pick, as in output.json.items.")
	}
	options, seen := []string{}, map[string]bool{"": true}
	for _, item := range items {
		option, ok := optionName(item)
		switch option = mask(option); {
		case !ok:
			return fault("An item of the list has no name, value or id. Say what to take with pick, as in map(output.json, .title).")
		case len(option) > maxOptionBytes:
			return fault("An option is longer than %d bytes.", maxOptionBytes)
		case seen[option]:
		case len(options) == maxOptions:
			return fault("There are more than %d. Narrow the list by an earlier input.", maxOptions)
		default:
			options, seen[option] = append(options, option), true
		}
	}
	return options, nil
}

func optionName(item any) (name string, ok bool) {
	switch item := item.(type) {
	case []any:
		return "", false
	case map[string]any:
		name = cmp.Or(data.Text(item["name"]), data.Text(item["value"]), data.Text(item["id"]))
		return strings.TrimSpace(name), name != ""
	}
	return strings.TrimSpace(data.Text(item)), true
}
