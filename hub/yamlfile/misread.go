package yamlfile

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// This file names what is valid YAML, but not what its author meant.

var (
	curlyQuoted = regexp.MustCompile(`^(“[^”]*”|‘[^’]*’|„[^“]*“)$`)
	// hashWord is a comment that looks like a channel or a ticket.
	hashWord = regexp.MustCompile(`^#[\pL\d]`)
)

// misread faults a value that lacks the quotes it needs.
func (p Place) misread() bool {
	switch node := p.node; {
	case node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode:
		p.Faultf("%s", quoteHint) // {{ x }} is a key of keys
	case strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!"):
		p.Faultf("YAML takes a leading ! for a tag, and drops it: put quotes around the value")
	case node.Style == 0 && curlyQuoted.MatchString(node.Value):
		p.Faultf(`%s is in curly quotes, which YAML keeps as part of the value: use straight ones (")`, node.Value)
	default:
		return false
	}
	return true
}

// misreadPair faults a key that is none, and warns of a value that a # cuts short.
func (f *File) misreadPair(mapping, key, value *yaml.Node) bool {
	at, plain := f.at(key), value.Kind == yaml.ScalarNode && value.Style == 0
	if plain && hashWord.MatchString(cmp.Or(value.LineComment, key.LineComment)) { // not quoted, as it may be a password
		at.Warnf("the # here starts a comment: put quotes around the value if it belongs there, or else a space after the #")
	}
	// In { }, a key needs no colon. Its empty value then starts where it ends.
	lacksColon := value.Column == key.Column+utf8.RuneCountInString(key.Value) || strings.Contains(key.Value, " ")
	switch {
	case key.Kind != yaml.ScalarNode:
		at.Faultf("a key must be a name, not a list, keys or an alias")
	case key.Style != 0:
		return false
	case mapping.Style&yaml.FlowStyle != 0 && plain && value.Value == "" && lacksColon:
		at.Faultf("%q has no value: inside { }, a value with a comma in it needs quotes, and a colon needs a space after it", key.Value)
	case strings.HasPrefix(key.Value, "//"):
		at.Faultf("// does not start a comment here: delete it, or use #")
	case strings.TrimSpace(key.Value) != key.Value:
		at.Faultf("the key %q has a space around it that YAML does not take for one: type a plain one", key.Value)
	default:
		return at.misread()
	}
	return true
}
