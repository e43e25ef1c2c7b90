package connect

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"hubbub/hub/connect/remote"
	"hubbub/hub/yamlfile"
)

// minSecret is the shortest text that can be masked without garbling all the rest.
const minSecret = 4

func checkAuth(a remote.Auth, at yamlfile.Place) {
	if a.ClientID+a.ClientSecret+a.TokenURL+a.Audience != "" || a.Scopes != nil {
		require(a.ClientID, "clientId", "OAuth needs clientId, clientSecret and tokenUrl", at)
		require(a.ClientSecret, "clientSecret", "OAuth needs clientId, clientSecret and tokenUrl", at)
		require(a.TokenURL, "tokenUrl", "OAuth needs clientId, clientSecret and tokenUrl", at)
		checkURL(a.TokenURL, "tokenUrl", at)
	}
	switch {
	case a.Token != "" && a.ClientID != "":
		at.Faultf("give a token or OAuth's clientId, not both")
	case a.APIKeyHeader != "" && a.APIKeyQuery != "":
		at.Faultf("give apiKeyHeader or apiKeyQuery, not both")
	case a.APIKeyHeader+a.APIKeyQuery != "":
		require(a.APIKey, "apiKey", "the key to put there", at)
	}
	for name, value := range a.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.TrimSpace(value)) {
			at.Key("headers", name).Faultf("%q cannot be sent as a header: its name may have no spaces, and its value no line breaks", name)
		}
	}
}

var secretName = regexp.MustCompile(`(?i)token|key|secret|pass|pwd|credential|auth|cookie|sig|(^|_)(pat|dsn)$`)

// Secrets returns every credential in the configs, for the masker.
func Secrets(configs map[string]Config) (secrets []string) {
	for _, c := range configs {
		secrets = append(secrets, strings.TrimPrefix(c.Auth.Token, "Bearer "), c.Auth.APIKey, c.Auth.ClientSecret, c.Password)
		for _, value := range c.Auth.Headers {
			if scheme, credential, ok := strings.Cut(value, " "); ok && httpguts.ValidHeaderFieldName(scheme) {
				value = credential
			}
			secrets = append(secrets, value)
		}
		for name, value := range c.Env {
			if secrets = append(secrets, secretsInURL(value)...); secretName.MatchString(name) {
				secrets = append(secrets, value)
			}
		}
		for i, word := range c.Command {
			flag, value, joined := strings.Cut(word, "=")
			if !joined && i+1 < len(c.Command) {
				value = c.Command[i+1]
			}
			if secrets = append(secrets, secretsInURL(word)...); strings.HasPrefix(flag, "-") && secretName.MatchString(flag) && !strings.HasPrefix(value, "--") {
				secrets = append(secrets, value)
			}
		}
		secrets = slices.Concat(secrets, secretsInURL(c.URL), secretsInURL(c.Spec))
	}
	for i := range secrets {
		secrets[i] = strings.TrimSpace(secrets[i])
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return len(secret) < minSecret })
}

func secretsInURL(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	secrets := []string{password}
	for name, values := range parsed.Query() {
		if secretName.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}
