package faketeams

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const issuer = "https://api.botframework.com"

// The audiences of the bot's own tokens.
const (
	connector = "connector"
	graph     = "graph"
)

// rsaKeys are shared, and made only when needed, because that takes a while.
var rsaKeys = [2]func() *rsa.PrivateKey{sync.OnceValue(newKey), sync.OnceValue(newKey)}

func newKey() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
}

func (t *Teams) signingKey() (id string, key *rsa.PrivateKey) {
	return fmt.Sprint("key-", t.keyNumber), rsaKeys[t.keyNumber%2]()
}

// RotateKeys withdraws the signing key, and signs with a new one from now on.
func (t *Teams) RotateKeys() { t.locked(func() { t.keyNumber, t.botToken = t.keyNumber+1, issued{} }) }

func (t *Teams) metadata(*request) (any, error) {
	return object{"issuer": issuer, "jwks_uri": t.baseURL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256"}}, nil
}

func (t *Teams) keys(*request) (any, error) {
	id, key := t.signingKey()
	jwk := func(id string, endorsements ...string) object {
		return object{
			"kty": "RSA", "use": "sig", "kid": id, "endorsements": endorsements,
			"n": base64.RawURLEncoding.EncodeToString(key.N.Bytes()),
			"e": base64.RawURLEncoding.EncodeToString(big.NewInt(int64(key.E)).Bytes()),
		}
	}
	return object{"keys": []object{jwk("webchat-key", "webchat"), jwk(id, "skype", "msteams")}}, nil
}

// Flaw is one thing wrong with a request to the bot.
type Flaw string

// Each must get the request refused.
const (
	NoToken          Flaw = "no token"
	WrongKey         Flaw = "a known key id on another key's signature"
	UnknownKey       Flaw = "an unknown key id"
	NoAlgorithm      Flaw = "algorithm none"
	SharedSecret     Flaw = "HS256 keyed with the public key"
	WrongAlgorithm   Flaw = "RS512"
	WrongIssuer      Flaw = "another issuer"
	WrongAudience    Flaw = "another bot's token"
	Expired          Flaw = "expired"
	NotYetValid      Flaw = "not yet valid"
	NoExpiry         Flaw = "no expiry"
	WrongServiceURL  Flaw = "a service URL that the token does not name"
	NoServiceURL     Flaw = "no service URL in the token"
	WrongEndorsement Flaw = "a key not endorsed for Teams"
	WrongChannel     Flaw = "a genuine activity of another channel"
	WrongTenant      Flaw = "another tenant"
	NoTenant         Flaw = "no tenant"
)

// Flaws lists them all.
var Flaws = []Flaw{
	NoToken, WrongKey, UnknownKey, NoAlgorithm, SharedSecret, WrongAlgorithm, WrongIssuer, WrongAudience,
	Expired, NotYetValid, NoExpiry, WrongServiceURL, NoServiceURL, WrongEndorsement, WrongChannel, WrongTenant, NoTenant,
}

type issued struct {
	token string
	at    time.Time
}

// Token returns what Teams sends the bot at present. It is good for an hour, and replaced after half.
func (t *Teams) Token() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.botToken.at) > 30*time.Minute {
		t.botToken = issued{t.sign("", nil), time.Now()}
	}
	return t.botToken.token
}

// sign makes a token, and puts the flaw into it or into the activity.
func (t *Teams) sign(flaw Flaw, activity object) string {
	now := time.Now()
	claims := jwt.MapClaims{"iss": issuer, "aud": AppID, "serviceurl": t.serviceURL(), "nbf": now.Unix(), "exp": now.Add(time.Hour).Unix()}
	id, private := t.signingKey()
	var key any = private
	var method jwt.SigningMethod = jwt.SigningMethodRS256
	switch flaw {
	case NoToken:
		return ""
	case WrongKey:
		key = rsaKeys[(t.keyNumber+1)%2]()
	case UnknownKey:
		id = "key-unheard-of"
	case NoAlgorithm:
		method, key = jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType
	case SharedSecret:
		method, key = jwt.SigningMethodHS256, private.N.Bytes()
	case WrongAlgorithm:
		method = jwt.SigningMethodRS512
	case WrongIssuer:
		claims["iss"] = "https://issuer.example.test"
	case WrongAudience:
		claims["aud"] = ExternalTenantID
	case Expired:
		claims["nbf"], claims["exp"] = now.Add(-time.Hour).Unix(), now.Add(-6*time.Minute).Unix()
	case NotYetValid:
		claims["nbf"] = now.Add(6 * time.Minute).Unix()
	case NoExpiry:
		delete(claims, "exp")
	case WrongServiceURL:
		activity["serviceUrl"] = t.baseURL + "/stranger/" // any call to it is a violation
	case NoServiceURL:
		delete(claims, "serviceurl")
	case WrongEndorsement:
		id = "webchat-key"
	case WrongChannel:
		id, activity["channelId"] = "webchat-key", "webchat"
	case WrongTenant:
		child(activity, "conversation")["tenantId"], child(activity, "channelData", "tenant")["id"] = ExternalTenantID, ExternalTenantID
	case NoTenant:
		delete(child(activity, "conversation"), "tenantId")
		delete(child(activity, "channelData"), "tenant")
	}
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = id
	signed, err := token.SignedString(key)
	if err != nil {
		panic(err)
	}
	return signed
}

type accessToken struct {
	audience    string
	expires     time.Time
	permissions []string
}

func (t *Teams) token(r *request) (any, error) {
	deny := func(code, description string) (any, error) {
		return nil, refusal{status: http.StatusBadRequest, code: code, message: description}
	}
	form, _ := url.ParseQuery(string(r.body))
	audience := map[string]string{issuer + "/.default": connector, t.GraphURL() + "/.default": graph}[form.Get("scope")]
	switch {
	case form.Get("grant_type") != "client_credentials" || audience == "":
		return nil, malformed("grant_type %q with scope %q", form.Get("grant_type"), form.Get("scope"))
	case r.PathValue("tenant") != TenantID:
		return deny("invalid_request", "AADSTS90002: Tenant not found.")
	case form.Get("client_id") != AppID:
		return deny("unauthorized_client", "AADSTS700016: Application was not found in the directory.")
	case form.Get("client_secret") != AppPassword:
		return deny("invalid_client", "AADSTS7000215: Invalid client secret provided.")
	}
	token := rand.Text()
	t.accessTokens[token] = accessToken{audience, time.Now().Add(time.Hour), slices.Clone(t.permissions)}
	return object{"token_type": "Bearer", "expires_in": 3599, "access_token": token}, nil
}

// RevokeTokens ends the bot's access tokens early.
func (t *Teams) RevokeTokens() { t.locked(func() { clear(t.accessTokens) }) }

func (t *Teams) authorize(r *request, audience string) error {
	header := r.Header.Get("Authorization")
	if audience == "" {
		if header != "" {
			return malformed("a credential was sent to %s, which needs none", r.URL.Path)
		}
		return nil
	}
	token, known := t.accessTokens[strings.TrimPrefix(header, "Bearer ")]
	if token.audience != audience || time.Now().After(token.expires) {
		return refusal{status: http.StatusUnauthorized, code: "InvalidAuthenticationToken", message: "no current token for the " + audience, mistake: known || header == ""}
	}
	r.permissions = token.permissions
	return nil
}
