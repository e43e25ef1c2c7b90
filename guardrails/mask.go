package guardrails

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Masked stands where a secret was.
const Masked = "••••••"

// Masker hides secrets in text, also in the encodings that tools commonly put
// them through. It cannot see through a script that means to leak one.
type Masker struct{ forms []string }

// NewMasker returns a Masker for these values.
func NewMasker(secrets ...string) *Masker {
	var forms []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret == "" {
			continue
		}
		encoded, _ := json.Marshal(secret) // a string always encodes
		// The second is JSON as most programs write it, with <, > and & left alone.
		// Python escapes all but ASCII, and PHP the slashes too.
		ascii := strconv.QuoteToASCII(secret)
		for _, quoted := range []string{string(encoded), strconv.Quote(secret), ascii, strings.ReplaceAll(ascii, "/", `\/`)} {
			forms = append(forms, quoted[1:len(quoted)-1])
		}
		forms = append(forms, secret, url.QueryEscape(secret), url.PathEscape(secret))
		forms = append(forms, base64Forms(secret)...)
		for line := range strings.Lines(secret) { // a key that is printed indented
			if line = strings.TrimSpace(line); len(line) >= 16 {
				forms = append(forms, line)
			}
		}
	}
	slices.Sort(forms)
	return &Masker{slices.Compact(forms)}
}

// base64Forms returns the characters that depend on secret alone, at each of the
// three offsets that it can have in longer data such as "user:secret".
func base64Forms(secret string) (forms []string) {
	for offset := range 3 {
		shifted := append(make([]byte, offset), secret...)
		if from, to := (offset*8+5)/6, (offset+len(secret))*8/6; to-from >= 8 {
			forms = append(forms, base64.RawStdEncoding.EncodeToString(shifted)[from:to], base64.RawURLEncoding.EncodeToString(shifted)[from:to])
		}
	}
	return forms
}

// Text returns s without its secrets. It finds them all before it hides any, so
// that two which overlap leave no part of either showing.
func (m *Masker) Text(s string) string {
	var hidden []bool
	for _, form := range m.forms {
		for from, marked := 0, 0; ; from++ {
			i := strings.Index(s[from:], form)
			if i < 0 {
				break
			}
			if from += i; hidden == nil {
				hidden = make([]bool, len(s))
			}
			for marked = max(marked, from); marked < from+len(form); marked++ {
				hidden[marked] = true
			}
		}
	}
	if hidden == nil {
		return s
	}
	var out strings.Builder
	for i := range len(s) {
		if !hidden[i] {
			out.WriteByte(s[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Masked)
		}
	}
	return out.String()
}

// With returns a Masker that hides these values too.
func (m *Masker) With(secrets ...string) *Masker {
	return &Masker{slices.Concat(m.forms, NewMasker(secrets...).forms)}
}
