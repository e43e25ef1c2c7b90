package guardrails

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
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
		quoted, _ := json.Marshal(secret) // a string always encodes
		forms = append(forms, secret, string(quoted[1:len(quoted)-1]), url.QueryEscape(secret), url.PathEscape(secret))
		forms = append(forms, base64Forms(secret)...)
		for line := range strings.Lines(secret) { // a key that is printed indented
			if line = strings.TrimSpace(line); len(line) >= 16 {
				forms = append(forms, line)
			}
		}
	}
	// Longest first, so that a secret within another leaves none of that showing.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return &Masker{slices.Compact(forms)}
}

// base64Forms returns the characters that depend on secret alone, at each of the
// three offsets that it can have in longer data such as "user:secret".
func base64Forms(secret string) (forms []string) {
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), secret...))
		if from, to := (offset*8+5)/6, (offset+len(secret))*8/6; to-from >= 8 {
			forms = append(forms, encoded[from:to])
		}
	}
	return forms
}

// Text returns s without its secrets.
func (m *Masker) Text(s string) string {
	for _, form := range m.forms {
		s = strings.ReplaceAll(s, form, Masked)
	}
	return s
}
