package faketeams

import (
	"regexp"
	"slices"
	"strings"
)

const cardType = "application/vnd.microsoft.card.adaptive"

// properties are those of Adaptive Cards 1.5, and Teams' additions, that the fake understands.
// Teams ignores a misspelt one, so the fake does not. Required ones come before the bar.
var properties = map[string]string{
	"AdaptiveCard":    "version body | $schema actions msteams fallbackText",
	"Container":       "items | id spacing separator style",
	"ActionSet":       "actions | id spacing separator",
	"TextBlock":       "text | id spacing separator wrap size weight color isSubtle fontType",
	"RichTextBlock":   "inlines | id spacing separator",
	"TextRun":         "text | size weight color isSubtle italic fontType",
	"Input.Text":      "id label | spacing value isRequired errorMessage placeholder isMultiline maxLength style",
	"Input.Date":      "id label | spacing value isRequired errorMessage placeholder",
	"Input.ChoiceSet": "id label choices | spacing value isRequired errorMessage placeholder isMultiSelect style choices.data",
	"Action.Execute":  "title verb | data style fallback associatedInputs",
	"Action.Submit":   "title | data style associatedInputs",
}

var enumerations = map[string]string{
	"version":  "1.5",
	"spacing":  "none small default medium large extralarge padding",
	"size":     "small default medium large extralarge",
	"weight":   "lighter default bolder",
	"color":    "default dark light accent good warning attention",
	"fontType": "default monospace",
	"style":    "default emphasis good attention warning accent positive destructive compact expanded filtered password",
}

var (
	mentionTag = regexp.MustCompile(`<at>([^<]*)</at>`)
	markdown   = regexp.MustCompile(`[*_\[\]<>]|(?m)^\s*(-|\d+\.) `)
	dateMacro  = regexp.MustCompile(`\{\{(DATE|TIME)\(`)
	asSeen     = strings.NewReplacer("\u2060", "", "\u00a0", " ")
)

// reading is a card as a person meets it.
type reading struct {
	lines    []string
	actions  []object
	fields   []Field
	mentions map[string]bool // by tag: whether the text has it
}

func (r *reading) text() string { return asSeen.Replace(strings.Join(r.lines, "\n")) }

func (r *reading) buttons() (labels []string) {
	for _, action := range r.actions {
		labels = append(labels, str(action, "title"))
	}
	return labels
}

func (t *Teams) readCard(card object) (reading, error) {
	r := reading{mentions: map[string]bool{}}
	for _, e := range children(child(card, "msteams"), "entities") {
		if str(e, "type") != "mention" || str(e, "mentioned", "id") == "" || str(e, "text") != "<at>"+str(e, "mentioned", "name")+"</at>" {
			return r, malformed("not a mention: %s", encode(e))
		}
		r.mentions[str(e, "text")] = false
	}
	if err := r.read(card, "AdaptiveCard"); err != nil {
		return r, err
	}
	for tag, used := range r.mentions {
		if !used {
			return r, malformed("no TextBlock has the mention %s", tag)
		}
	}
	if len(r.lines)+len(r.actions) == 0 {
		t.violate("a card shows nothing")
	}
	return r, nil
}

const elements = "Container ActionSet TextBlock RichTextBlock Input.Text Input.Date Input.ChoiceSet"

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func checkShape(node object, allowed string) error {
	kind := str(node, "type")
	if !among(allowed, kind) {
		return malformed("%q is not one of %s", kind, allowed)
	}
	required, _, _ := strings.Cut(properties[kind], "|")
	for key := range strings.FieldsSeq(required) {
		if node[key] == nil || node[key] == "" {
			return malformed("%s lacks %s", kind, key)
		}
	}
	for key := range node {
		if key != "type" && !among(properties[kind], key) {
			return malformed("%s has no property %q", kind, key)
		}
		if values := enumerations[key]; values != "" && !among(values, strings.ToLower(str(node, key))) {
			return malformed("%s of %s is %v, not one of %s", key, kind, node[key], values)
		}
	}
	if dateMacro.MatchString(str(node, "text")) {
		return malformed("Teams would turn part of %.80q into a date", str(node, "text"))
	}
	return nil
}

func (r *reading) read(node object, allowed string) error {
	if err := checkShape(node, allowed); err != nil {
		return err
	}
	switch kind := str(node, "type"); kind {
	case "TextBlock":
		return r.readMarkdown(str(node, "text"))
	case "RichTextBlock":
		return r.readRuns(children(node, "inlines"))
	case "Input.Text", "Input.Date", "Input.ChoiceSet":
		return r.readInput(node)
	case "Action.Execute", "Action.Submit":
		r.actions = append(r.actions, node)
		if node["fallback"] != nil {
			return checkShape(child(node, "fallback"), "Action.Submit")
		}
	}
	if len(children(node, "actions")) > 5 {
		return malformed("a client may show only five actions of a set")
	}
	for _, list := range [][2]string{{"body", elements}, {"items", elements}, {"actions", "Action.Execute Action.Submit"}} {
		for _, item := range children(node, list[0]) {
			if err := r.read(item, list[1]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reading) readMarkdown(text string) error {
	text = mentionTag.ReplaceAllStringFunc(text, func(tag string) string {
		if _, declared := r.mentions[tag]; !declared {
			return tag
		}
		r.mentions[tag] = true
		return mentionTag.ReplaceAllString(tag, "@$1")
	})
	if markdown.MatchString(text) {
		return malformed("a TextBlock would read %.80q as markup", text)
	}
	r.lines = append(r.lines, text)
	return nil
}

func (r *reading) readRuns(runs []object) error {
	var line strings.Builder
	for _, run := range runs {
		if err := checkShape(run, "TextRun"); err != nil {
			return err
		}
		if name, isFact := strings.CutSuffix(str(run, "text"), ": "); isFact && len(runs) > 1 && str(run, "weight") == "Bolder" {
			line.WriteString(name + " ") // the colon is only layout
		} else {
			line.WriteString(str(run, "text"))
		}
		// Red text below an input is how a card shows what is wrong with it.
		if strings.EqualFold(str(run, "color"), "attention") && len(r.fields) > 0 {
			r.fields[len(r.fields)-1].fault = asSeen.Replace(str(run, "text"))
		}
	}
	if mentionTag.MatchString(line.String()) {
		return malformed("%.80q could be taken for a mention", line.String())
	}
	r.lines = append(r.lines, line.String())
	return nil
}
