package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"hubbub/hub/input"
	"hubbub/hub/yamlfile"
)

type writtenInput struct {
	Name        string   `yaml:"name"`
	Type        string   `yaml:"type"`
	Description string   `yaml:"description"`
	Required    *bool    `yaml:"required"`
	Default     any      `yaml:"default"`
	Options     []string `yaml:"options"`
	Pattern     string   `yaml:"pattern"`
	Min         *float64 `yaml:"min"`
	Max         *float64 `yaml:"max"`
	Multiple    bool     `yaml:"multiple"`
	Secret      bool     `yaml:"secret"`

	OptionsFrom *writtenSource `yaml:"optionsFrom"`
}

func (p parser) inputs(written []writtenInput, at yamlfile.Place) {
	if len(written) > maxInputs {
		at.Faultf("an automation can have %d inputs at most", maxInputs)
		return
	}
	for i, w := range written {
		at := at.Index(i)
		if !isIdentifier(w.Name) {
			at.Key("name").Faultf("%q cannot be an input's name: use letters, digits and _", w.Name)
		}
		if slices.ContainsFunc(p.Inputs, func(other input.Spec) bool { return other.Name == w.Name }) {
			at.Key("name").Faultf("another input already has the name %q", w.Name)
		}
		in := w.compile(at)
		if w.OptionsFrom != nil {
			in.Source = p.optionSource(w.OptionsFrom, at.Key("optionsFrom"))
		}
		p.Inputs = append(p.Inputs, in)
		p.UsesScratch = p.UsesScratch || in.Type == input.File
	}
}

func (w writtenInput) compile(at yamlfile.Place) input.Spec {
	in := input.Spec{
		Name: w.Name, Description: w.Description, Type: input.Type(cmp.Or(strings.ToLower(w.Type), "text")),
		Required: w.Default == nil && (w.Required == nil || *w.Required),
		Default:  w.Default, Options: w.Options, Min: w.Min, Max: w.Max, Multiple: w.Multiple, Secret: w.Secret,
	}
	live := w.OptionsFrom != nil
	if w.Type == "" && (len(w.Options) > 0 || live) {
		in.Type = input.Choice
	}
	if w.Description == "" {
		at.Warnf("the input %s has no description: it is the question that people are asked", w.Name)
	}
	if w.Pattern != "" {
		var err error
		if in.Pattern, err = compilePattern(w.Pattern); err != nil {
			at.Key("pattern").Faultf("%v", err)
		}
	}
	switch {
	case !slices.Contains(input.Types, in.Type):
		var types []string
		for _, t := range input.Types {
			types = append(types, string(t))
		}
		at.Key("type").Faultf("unknown type %q: %s", w.Type, yamlfile.Suggest(w.Type, types))
	case live && (in.Type != input.Choice || w.Options != nil):
		at.Key("optionsFrom").Faultf("optionsFrom is for `type: choice`, in place of options")
	case w.Secret && (in.Type != input.Text || w.Multiple):
		at.Key("secret").Faultf("secret is for a single `type: text`")
	case w.Secret && w.Default != nil:
		at.Key("default").Faultf("a secret input has no default: put a fixed value in the config's secrets")
	case !live && (in.Type == input.Choice) != (len(w.Options) > 0):
		at.Key("options").Faultf("options and `type: choice` go together")
	case w.Pattern != "" && in.Type != input.Text:
		at.Key("pattern").Faultf("pattern is for `type: text`")
	case (w.Min != nil || w.Max != nil) && in.Type != input.Number:
		at.Faultf("min and max are for `type: number`")
	case w.Min != nil && w.Max != nil && *w.Min > *w.Max:
		at.Key("min").Faultf("min is greater than max")
	case w.Default != nil && !live:
		if _, _, problems := input.Resolve([]input.Spec{in}, nil, input.Context{Now: time.Now()}); problems != nil {
			at.Key("default").Faultf("the default of %s is not valid: %s", w.Name, problems[0].Message)
		}
	}
	return in
}

// maxPattern bounds the time that a match takes for each character of a value.
const maxPattern = 5000

func compilePattern(source string) (*regexp.Regexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl) // by itself first: a stray ) would escape the anchors
	if err != nil {
		return nil, fmt.Errorf("pattern is not a regular expression: %w", err)
	}
	if patternSize(tree) > maxPattern {
		return nil, fmt.Errorf("with its repeats written out, pattern has over %d parts: use + or * in place of large counts", maxPattern)
	}
	return regexp.Compile(`^(?:` + source + `)$`)
}

func patternSize(tree *syntax.Regexp) (size int) {
	for _, part := range tree.Sub {
		size += patternSize(part)
	}
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	return max(size, 1) * max(tree.Min, tree.Max, 1)
}
