package guardrails_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"hubbub/guardrails"
)

func TestNoPartOfASecretSurvivesMasking(t *testing.T) {
	// So few letters make secrets that overlap themselves and each other.
	anySecret, anyText := rapid.StringMatching(`[ab]{4,8}`), rapid.StringMatching(`[0-9 é]{0,3}`)
	forAll(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(anySecret, 1, 4).Draw(t, "secrets")
		var text, rest strings.Builder
		for _, secret := range rapid.SliceOfN(rapid.SampledFrom(secrets), 0, 6).Draw(t, "shown") {
			between := anyText.Draw(t, "between")
			text.WriteString(between + secret)
			rest.WriteString(between)
		}
		masker := guardrails.NewMasker(secrets...)
		masked := masker.Text(text.String())
		if left := strings.ReplaceAll(masked, guardrails.Masked, ""); left != rest.String() {
			t.Fatalf("%q is masked as %q, want only %q left", text.String(), masked, rest.String())
		}
		if again := masker.Text(masked); again != masked {
			t.Fatalf("masking %q again gives %q", masked, again)
		}
	})
}

func TestASecretIsMaskedInItsCommonEncodings(t *testing.T) {
	const secret = `p@ss "w<rd>/ &1`
	masker := guardrails.NewMasker(secret+"\n", "", "-----BEGIN-----\nMIIEvQIBADANBgkqhkiG9w0\n-----END-----")
	for _, form := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret),
		`p@ss \"w<rd>/ &1`, `p@ss \"w\u003crd\u003e/ \u00261`, `p@ss \"w<rd>\/ &1`, "MIIEvQIBADANBgkqhkiG9w0",
	} {
		if got, want := masker.Text("key: "+form+"."), "key: "+guardrails.Masked+"."; got != want {
			t.Errorf("%s is masked as %q", form, got)
		}
	}
	for _, user := range []string{"", ":", "a:", "ab:"} {
		basic := base64.StdEncoding.EncodeToString([]byte(user + secret))
		if got := masker.Text(basic); strings.Contains(got, basic[6:14]) {
			t.Errorf("%s is masked as %q", basic, got)
		}
	}
}

func FuzzAMaskedTextHoldsNoSecret(f *testing.F) {
	f.Add("key: ", "p/ss wörd???>>>", ".")
	f.Add("aba", "abab", "bab")
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		if secret = strings.TrimSpace(secret); secret == "" || !utf8.ValidString(secret) || strings.Contains(secret, "•") {
			return
		}
		masker := guardrails.NewMasker(secret)
		forms := []string{secret, url.QueryEscape(secret)}
		if len(secret) >= 6 {
			forms = append(forms, base64.RawURLEncoding.EncodeToString([]byte(secret)))
		}
		for _, form := range forms {
			if masked := masker.Text(before + form + after); strings.Contains(masked, form) || strings.Contains(masked, secret) {
				t.Errorf("%q is left in %q", form, masked)
			}
		}
	})
}
