package console

import (
	"context"
	"crypto/rand"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/store"
)

// A pass is what a link or a session stands for. It is stored under the hash of
// its secret, so a copy of the store signs nobody in.
type pass struct {
	Via string `json:"via"`
	// Mark ties it to the API token that was given, if any. Its key is the pass's secret.
	Mark    string    `json:"mark,omitempty"`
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
	return store.Key("console", k.name, store.Digest(secret))
}

func (c *Console) issue(tx *store.Tx, k passKind, who guardrails.Person) (secret string) {
	secret = rand.Text()
	p := pass{Via: who.Via, Mark: c.hub.People.TokenMark(who.Via, secret), Expires: time.Now().Add(k.life)}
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
	if p.Mark != c.hub.People.TokenMark(p.Via, secret) {
		return who, false, nil
	}
	who, err = c.hub.People.Identify(tx.Context(), p.Via, people.Recent)
	return who, err == nil && who.Standing != guardrails.Departed, err
}

// Link returns an address that signs someone in once, within ten minutes.
func (c *Console) Link(tx *store.Tx, who guardrails.Person) (string, error) {
	return c.origin + Root + "signin/" + c.issue(tx, links, who), nil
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
