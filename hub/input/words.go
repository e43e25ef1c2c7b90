package input

import (
	"fmt"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func (s Spec) readText(text string) (string, error) {
	if s.Pattern != nil && !s.Pattern.MatchString(text) {
		return "", ErrWrongKind
	}
	return text, nil
}

func readBoolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "yes", "y", "yeah", "yep", "true", "on", "1", "enable", "enabled":
		return true, nil
	case "no", "n", "nope", "false", "off", "0", "disable", "disabled":
		return false, nil
	}
	return false, ErrWrongKind
}

func (s Spec) readChoice(text string) (string, error) {
	switch found := s.closestOptions(text); len(found) {
	case 0:
		return "", ErrWrongKind
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%s could be %s. Spell it exactly.", quote(text), joinWith(found, "or"))
	}
}

func (s Spec) closestOptions(text string) []string {
	if s.folded != nil {
		return s.folded.closest(text)
	}
	return closest(s.Options, text)
}

// closest gives the name that is exactly text or, failing that, all that fold to the same.
func closest(names []string, text string) []string {
	if slices.Contains(names, text) {
		return []string{text}
	}
	return foldAll(names).closest(text)
}

// foldedNames holds names by their Fold.
type foldedNames map[string][]string

func foldAll(names []string) foldedNames {
	folded := make(foldedNames, len(names))
	for _, name := range names {
		key := Fold(name)
		folded[key] = append(folded[key], name)
	}
	return folded
}

func (f foldedNames) closest(text string) []string {
	found := f[Fold(text)]
	if slices.Contains(found, text) {
		return []string{text}
	}
	return found
}

// Fold gives the form in which names and options are compared: "Dry run", "dry_run" and "dryRun" are the
// same. A separator stays where dropping it would change a number, as in "-1" and "1-2".
func Fold(text string) string {
	var folded strings.Builder
	separated, afterLetter := false, false
	for _, r := range norm.NFC.String(tidy(text)) {
		if r == ' ' || r == '_' || unicode.Is(unicode.Dash, r) {
			separated = true
			continue
		}
		if separated && !afterLetter && unicode.IsDigit(r) {
			folded.WriteByte('-')
		}
		if r == '’' {
			r = '\''
		}
		folded.WriteRune(unicode.ToLower(r))
		separated, afterLetter = false, unicode.IsLetter(r)
	}
	return folded.String()
}

func readEmail(text string) (string, error) {
	parsed, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:"))
	if err != nil {
		return "", ErrWrongKind
	}
	// An address that is valid only in quotes has no bare form.
	if bare, err := mail.ParseAddress(parsed.Address); err != nil || bare.Address != parsed.Address {
		return "", ErrWrongKind
	}
	return parsed.Address, nil
}

func readURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", ErrWrongKind
	}
	if strings.Contains(text, " ") {
		return "", fmt.Errorf("%s contains a space. Write it as %%20.", quote(text))
	}
	return text, nil
}

func readPerson(text string, c Context) (string, error) {
	switch {
	case text == "":
		return "", ErrWrongKind
	case c.Person == nil:
		return text, nil
	}
	return c.Person(text)
}
