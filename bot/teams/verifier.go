package teams

import (
	"context"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	clockSkew    = 5 * time.Minute
	keysLifetime = 12 * time.Hour
	// keysPause keeps tokens with made-up key ids from causing a fetch each.
	keysPause = 30 * time.Second
)

var errNoKeys = errors.New("cannot fetch the Bot Framework's signing keys")

// verifier checks the tokens that the Bot Framework sends.
type verifier struct {
	openIDURL string
	client    *http.Client
	parser    *jwt.Parser
	keys      atomic.Pointer[keySet]
	fetching  singleflight.Group
	verified  *lru.Cache[string, grant]
}

// keySet is the keys of the last fetch that worked, and the outcome of the last one tried.
type keySet struct {
	byID           map[string]*signingKey
	fetched, tried time.Time
	err            error
}

type signingKey struct {
	public       rsa.PublicKey
	endorsements []string
}

// grant is what a genuine token vouches for.
type grant struct {
	serviceURL string
	expires    time.Time
	keyID      string
	key        *signingKey
}

func newVerifier(c Config, client *http.Client) *verifier {
	v := &verifier{
		openIDURL: c.OpenIDURL, client: client, verified: newCache[grant](),
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(c.Issuer),
			jwt.WithAudience(c.AppID), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew)),
	}
	v.keys.Store(&keySet{})
	return v
}

// verify checks an Authorization header. Teams uses one token for many activities, so the
// signature is checked once, and again only after the keys have been fetched anew.
func (v *verifier) verify(ctx context.Context, header string) (grant, error) {
	token, isBearer := strings.CutPrefix(header, "Bearer ")
	if !isBearer {
		return grant{}, errors.New("no bearer token")
	}
	if g, ok := v.verified.Get(token); ok && time.Now().Before(g.expires) {
		if key, _ := v.key(ctx, g.keyID); key == g.key {
			return g, nil
		}
	}
	var g grant
	var claims struct {
		jwt.RegisteredClaims
		ServiceURL string `json:"serviceurl"` // also matches serviceUrl, as the documentation spells it
	}
	_, err := v.parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (_ any, err error) {
		g.keyID, _ = t.Header["kid"].(string)
		if g.key, err = v.key(ctx, g.keyID); err != nil {
			return nil, err
		}
		return &g.key.public, nil
	})
	if err != nil {
		return grant{}, err
	}
	g.serviceURL, g.expires = claims.ServiceURL, claims.ExpiresAt.Add(clockSkew)
	v.verified.Add(token, g)
	return g, nil
}

// covers makes the checks that need the activity as well as its token.
func (g grant) covers(act *activity, tenant string) error {
	home := act.Conversation.TenantID
	if home == "" {
		home = act.ChannelData.Tenant.ID
	}
	// Only in a shared channel may the sender's tenant differ from the conversation's.
	visiting := act.ChannelData.Tenant.ID != "" && !strings.EqualFold(act.ChannelData.Tenant.ID, home)
	switch {
	case g.serviceURL == "" || g.serviceURL != act.ServiceURL:
		return errors.New("the token does not name the activity's service URL")
	case act.ChannelID != "msteams" || !slices.Contains(g.key.endorsements, act.ChannelID):
		return errors.New("the activity is not from Teams, or its signing key is not endorsed for Teams")
	case !strings.EqualFold(home, tenant) || visiting && !act.inSharedChannel():
		return fmt.Errorf("the activity is from tenant %.40q, not from teams.tenantId", act.ChannelData.Tenant.ID)
	}
	return nil
}

func (v *verifier) key(ctx context.Context, id string) (*signingKey, error) {
	keys := v.keys.Load()
	if keys.byID[id] == nil || time.Since(keys.fetched) > keysLifetime {
		keys = v.refresh(ctx)
	}
	if key := keys.byID[id]; key != nil {
		return key, nil
	}
	if keys.err != nil {
		return nil, keys.err
	}
	return nil, errors.New("the signing key is not one of the Bot Framework's")
}

// refresh keeps the old keys if it cannot get new ones.
func (v *verifier) refresh(ctx context.Context) *keySet {
	result, _, _ := v.fetching.Do("", func() (any, error) {
		keys := *v.keys.Load()
		if time.Since(keys.tried) < keysPause {
			return &keys, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 4*time.Second) // others wait on it too
		defer cancel()
		byID, err := v.fetch(ctx)
		if keys.tried, keys.err = time.Now(), err; err == nil {
			keys.byID, keys.fetched = byID, keys.tried
		}
		v.keys.Store(&keys)
		return &keys, nil
	})
	return result.(*keySet)
}

func (v *verifier) fetch(ctx context.Context) (map[string]*signingKey, error) {
	var metadata struct {
		KeysURL string `json:"jwks_uri"`
	}
	var set struct {
		Keys []struct {
			Kty, Kid, N, E string
			Endorsements   []string
		}
	}
	err := exchange(ctx, v.client, http.MethodGet, v.openIDURL, "", nil, &metadata)
	if err == nil {
		err = exchange(ctx, v.client, http.MethodGet, metadata.KeysURL, "", nil, &set)
	}
	if err != nil {
		return nil, fmt.Errorf("%w through %s: %w", errNoKeys, v.openIDURL, err)
	}
	byID := map[string]*signingKey{}
	for _, k := range set.Keys {
		n, errN := base64.RawURLEncoding.DecodeString(k.N)
		e, errE := base64.RawURLEncoding.DecodeString(k.E)
		if k.Kty == "RSA" && errN == nil && errE == nil {
			public := rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(new(big.Int).SetBytes(e).Int64())}
			byID[k.Kid] = &signingKey{public, k.Endorsements}
		}
	}
	if len(byID) == 0 {
		return nil, fmt.Errorf("%w: %s lists no RSA key", errNoKeys, metadata.KeysURL)
	}
	return byID, nil
}
