// Package input reads the values that an automation asks for. JSON, YAML defaults, form fields and chat
// all pass through it, so a value means the same wherever it came from.
//
// Parsed values are canonical: a string, a bool, an int, a float64, a []any of those, or a JSON input's
// object or list. Parsing a canonical value returns it unchanged. Errors are sentences for the person
// who gave the value.
package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Type is the kind of value that an input takes. The empty Type is Text.
type Type string

// The input types, as automations spell them.
const (
	Text     Type = "text"
	Number   Type = "number"   // an int when whole, else a float64
	Boolean  Type = "boolean"  // a bool
	Choice   Type = "choice"   // the option as its author spelt it
	Date     Type = "date"     // "2026-03-31"
	Month    Type = "month"    // "2026-03"
	Duration Type = "duration" // "1h30m"
	Email    Type = "email"    // the bare address
	URL      Type = "url"      // http or https
	Person   Type = "person"   // whatever Context.Person returns
	File     Type = "file"     // whatever Context.File returns
	JSON     Type = "json"     // an object or a list, which may hold others
)

// Types lists every input type.
var Types = []Type{Text, Number, Boolean, Choice, Date, Month, Duration, Email, URL, Person, File, JSON}

const (
	maxBytes = 64 << 10
	maxItems = 1000
	// MinSecret is the fewest characters of a secret. Masking a shorter one would garble ordinary output.
	MinSecret = 4
)

// Spec describes one input.
type Spec struct {
	Name, Description string
	Type              Type
	Required          bool
	Default           any
	Options           []string
	Pattern           *regexp.Regexp // already anchored
	Min, Max          *float64
	Multiple          bool
	// Secret values are entered in a form only, and never shown.
	Secret bool
	// Source is set for a choice whose Options are fetched for each request.
	Source Source

	// folded is set while a list is read, so that its items do not each fold every option.
	folded foldedNames
}

// Source is where a choice's live options come from.
type Source interface {
	// Needs names the earlier inputs that the list depends on.
	Needs() []string
}

// Unlisted reports whether a live choice has yet to get its options. Until then it accepts nothing.
func (s Spec) Unlisted() bool { return s.Source != nil && s.Options == nil }

// Context is what a value can depend on besides its own spelling.
type Context struct {
	// Now is the present, in the asker's time zone.
	Now time.Time
	// Person gives the canonical name for "dana", "@dana", an email, "slack:U123" or "me". Nil accepts any text.
	Person func(text string) (string, error)
	// File gives the canonical reference of an attached file. Nil refuses every file.
	File func(text string) (string, error)
}

// ErrWrongKind matches the errors for text that is no attempt at the type at all, such as "soon" for a
// date. It does not match those for a value of the right kind that is impossible, ambiguous or out of range.
var ErrWrongKind = errors.New("not that kind of value")

type wrongKindError struct {
	text string
	spec Spec
}

func (e wrongKindError) Unwrap() error { return ErrWrongKind }

func (e wrongKindError) Error() string {
	e.spec.Multiple = false
	return fmt.Sprintf("I can't use %s here. Give %s.", quote(e.text), e.spec.Hint())
}

// Parse turns a string, bool, number or list into the input's canonical value.
func (s Spec) Parse(raw any, c Context) (any, error) {
	if s.Secret {
		return s.parseSecret(raw)
	}
	if s.Unlisted() {
		return nil, fmt.Errorf("The options for %s have not been listed yet.", s.Name)
	}
	if s.Type == JSON {
		return s.parseJSON(raw)
	}
	if s.Multiple {
		return s.parseList(raw, c)
	}
	if items, ok := asList(raw); ok {
		if len(items) != 1 {
			return nil, fmt.Errorf("This takes one value, not a list. Give %s.", s.Hint())
		}
		raw = items[0]
	}
	return s.parseOne(raw, c)
}

// parseSecret never quotes the value.
func (s Spec) parseSecret(raw any) (any, error) {
	text, err := s.spelling(raw)
	switch {
	case err != nil:
		return nil, err
	case utf8.RuneCountInString(strings.TrimSpace(text)) < MinSecret:
		return nil, fmt.Errorf("A secret has at least %d characters.", MinSecret)
	case s.Pattern != nil && !s.Pattern.MatchString(text):
		return nil, fmt.Errorf("That does not have the right form. Give %s.", s.Hint())
	}
	return text, nil
}

func (s Spec) parseOne(raw any, c Context) (any, error) {
	text, err := s.spelling(raw)
	if err != nil {
		return nil, err
	}
	value, err := s.read(text, c)
	if errors.Is(err, ErrWrongKind) {
		return nil, wrongKindError{text, s}
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// spelling gives a scalar as text, so that each type needs only one reader.
func (s Spec) spelling(raw any) (string, error) {
	switch v := raw.(type) {
	case string:
		return v, checkText(v)
	case json.Number:
		return string(v), checkText(string(v))
	case bool, int, int64, uint64:
		return fmt.Sprint(v), nil
	case float64:
		if s.Type == Number && (v >= maxExactFloat || v <= -maxExactFloat) {
			return "", fmt.Errorf("%v is too large to be sure of every digit. Give it in quotes.", v)
		}
		return formatFloat(v), nil
	case time.Time: // what YAML makes of an unquoted date
		return strings.TrimSuffix(v.Format(time.RFC3339Nano), "T00:00:00Z"), nil
	case nil:
		return "", fmt.Errorf("The value is empty. Give %s.", s.Hint())
	default:
		return "", fmt.Errorf("An object or a nested list can't be used here. Give %s.", s.Hint())
	}
}

func checkText(text string) error {
	switch {
	case len(text) > maxBytes:
		return fmt.Errorf("The value is %d bytes long and the limit is %d KiB. Shorten it.", len(text), maxBytes>>10)
	case strings.ContainsRune(text, 0):
		return errors.New("The value contains a NUL character. Remove it.")
	case !utf8.ValidString(text):
		return errors.New("The value is not valid UTF-8. Send it as UTF-8 text.")
	}
	return nil
}

func (s Spec) read(text string, c Context) (any, error) {
	switch s.Type {
	case Text, "":
		return s.readText(text)
	case Number:
		return s.readNumber(tidy(text))
	case Boolean:
		return readBoolean(tidy(text))
	case Choice:
		return s.readChoice(text)
	case Date:
		return readDate(tidy(text), c.Now)
	case Month:
		return readMonth(tidy(text), c.Now)
	case Duration:
		d, err := ParseDuration(text)
		return FormatDuration(d), err
	case Email:
		return readEmail(tidy(text))
	case URL:
		return readURL(tidy(text))
	case Person:
		return readPerson(tidy(text), c)
	case File:
		if c.File == nil {
			return nil, errors.New("A file can't be given here. Attach it to a chat message.")
		}
		return c.File(text)
	default:
		return nil, fmt.Errorf("The input type %q is unknown. Use one of %v.", s.Type, Types)
	}
}

var invisible = strings.NewReplacer("\u200b", "", "\u2060", "", "\ufeff", "")

// tidy drops invisible characters and makes each run of white space, non-breaking or not, one space.
func tidy(text string) string {
	return strings.Join(strings.Fields(invisible.Replace(text)), " ")
}

// quote cites a value in a message, cut short if it is long.
func quote(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		text = fmt.Sprintf("%.*s…", most, text)
	}
	return strconv.Quote(text)
}
