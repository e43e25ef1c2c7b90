package people

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// TokenMark returns a value that changes with the API token behind a Person's Via,
// and says nothing of it to whoever lacks the key. It is empty if Via is no token.
func (d *Directory) TokenMark(via, key string) string {
	name, isToken := strings.CutPrefix(via, "token:")
	if !isToken {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(d.people[name].Token))
	return hex.EncodeToString(mac.Sum(nil))
}
