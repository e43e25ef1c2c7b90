package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"sync"
	"time"
)

var partEscaper = strings.NewReplacer("%", "%25", "/", "%2F")

// Key joins parts so that no part can pose as two. An empty last part makes a
// prefix for everything under the others.
func Key(parts ...string) string {
	var key strings.Builder
	key.Grow(96)
	for i, part := range parts {
		if i > 0 {
			key.WriteByte('/')
		}
		key.WriteString(partEscaper.Replace(part))
	}
	return key.String()
}

// Digest names parts in 64 characters, for a key that may be long or must not show them.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(Key(parts...)))
	return hex.EncodeToString(sum[:])
}

// LastPart returns the id that ends a key.
func LastPart(key string) string { return key[strings.LastIndexByte(key, '/')+1:] }

var (
	idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")
	idClock    struct {
		sync.Mutex
		last int64
	}
)

// NewID returns 16 characters that sort after those made before them, so that
// keys holding an id scan in order of creation. It is not a secret.
func NewID() string {
	idClock.Lock()
	idClock.last = max(idClock.last+1, time.Now().UnixMicro())
	micros := idClock.last
	idClock.Unlock()

	var id [10]byte // 56 bits of time, then 24 random ones to tell nodes apart
	binary.BigEndian.PutUint64(id[:], uint64(micros)<<8)
	rand.Read(id[7:])
	return idEncoding.EncodeToString(id[:])
}
