package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"hubbub/hub/data"
)

// All that a server says is printed through these.
var (
	stdout io.Writer = inert{os.Stdout}
	stderr io.Writer = inert{os.Stderr}
)

// inert spells out the characters that would command a terminal or reorder its text.
// It spells them as JSON does, so JSON keeps its meaning. Each write must be whole text.
type inert struct{ to io.Writer }

func (w inert) Write(text []byte) (int, error) {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(string(text), "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(w.to, safe.String())
	return len(text), err
}

// oneLine keeps a value from posing as further lines or columns.
func oneLine(value any) string {
	if text, ok := value.(string); ok && text != "" && !strings.ContainsAny(text, "\n\t\f\v") {
		return text
	}
	return data.JSON(value)
}

// indented sets text of many lines off from hubbub's own.
func indented(text string) string {
	return "  | " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  | ")
}

// atTerminal reports whether there is someone to answer a question.
func atTerminal() bool {
	in, err := os.Stdin.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && in.Mode()&os.ModeCharDevice != 0 && !os.SameFile(in, null)
}
