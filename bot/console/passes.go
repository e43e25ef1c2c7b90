package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/store"
)

// A pass is what a link or a session stands for. It is stored under the hash of
// its secret, so a copy of the store signs nobody in.
type pass struct {
	Via string `json:"via"`
	// Token is the API token that was given, sealed. The pass lasts only while it does.
	Token   string    `json:"token,omitempty"`
	Expires time.Time `json:"expires"`
}

type passKind struct {
	name string
	life time.Duration
}

var (
	links    = passKind{"link", 10 * time.Minute}
	sessions = passKind{"session", 12 * time.Hour}
)

// expiryJob deletes the pass that is its key.
const expiryJob = "console-expiry"

func (k passKind) key(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return store.Key("console", k.name, hex.EncodeToString(sum[:]))
}

func (k passKind) issue(tx *store.Tx, p pass) (secret string) {
	secret, p.Expires = rand.Text(), time.Now().Add(k.life)
	tx.Put(k.key(secret), p)
	tx.Wake(expiryJob, k.key(secret), p.Expires)
	return secret
}

// holder identifies whoever a secret belongs to, as they are now.
func (c *Console) holder(tx *store.Tx, k passKind, secret string) (who guardrails.Person, valid bool, err error) {
	var p pass
	if found, err := tx.Get(k.key(secret), &p); err != nil || !found || !time.Now().Before(p.Expires) {
		return who, false, err
	}
	if p.Token != "" {
		opened, _ := c.hub.Vault.Open(p.Token) // under another key it is nobody's token
		token, _ := opened.(string)
		who, valid = c.hub.People.ByToken(token)
		return who, valid && who.Via == p.Via, nil
	}
	who, err = c.hub.People.Identify(tx.Context(), p.Via, people.Recent)
	return who, err == nil && who.Standing != guardrails.Departed, err
}

// Link returns an address that signs someone in once, within ten minutes.
func (c *Console) Link(tx *store.Tx, who guardrails.Person) (string, error) {
	return c.origin + Root + "signin/" + links.issue(tx, pass{Via: who.Via}), nil
}

// Work deletes links and sessions as they expire, until ctx ends.
func (c *Console) Work(ctx context.Context) error {
	return c.hub.Store.Work(ctx, expiryJob, 1, func(ctx context.Context, job store.Job) (time.Time, error) {
		var p pass
		tx := store.Begin(ctx, c.hub.Store)
		if found, err := tx.Get(job.Key, &p); err != nil || !found || time.Now().Before(p.Expires) {
			return p.Expires, err
		}
		tx.Delete(job.Key)
		return time.Time{}, tx.Commit()
	})
}
