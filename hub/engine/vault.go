package engine

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"strings"
	"sync"

	"hubbub/hub/data"
)

const sealedPrefix = "sealed:"

// Vault encrypts the secrets that have to wait in the store. Its key is kept
// elsewhere, so a copy of the store does not give them away.
type Vault struct {
	key func() ([]byte, error)

	mu   sync.Mutex
	aead cipher.AEAD
}

// NewVault returns a Vault that asks for its key when it first needs it.
func NewVault(key func() ([]byte, error)) *Vault { return &Vault{key: key} }

func (v *Vault) cipher() (cipher.AEAD, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.aead != nil {
		return v.aead, nil
	}
	key, err := v.key()
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err == nil {
		v.aead, err = cipher.NewGCMWithRandomNonce(block)
	}
	return v.aead, err
}

// Seal encrypts a value. A `secret` input can be given in this form.
func (v *Vault) Seal(value any) (string, error) {
	aead, err := v.cipher()
	if err != nil {
		return "", err
	}
	return sealedPrefix + base64.RawStdEncoding.EncodeToString(aead.Seal(nil, nil, []byte(data.JSON(value)), nil)), nil
}

// Open undoes Seal, and returns any other value as it is.
func (v *Vault) Open(value any) (any, error) {
	text, _ := value.(string)
	encoded, sealed := strings.CutPrefix(text, sealedPrefix)
	if !sealed {
		return value, nil
	}
	aead, err := v.cipher()
	if err != nil {
		return nil, err
	}
	box, _ := base64.RawStdEncoding.DecodeString(encoded) // what does not decode does not open either
	plain, err := aead.Open(nil, nil, box, nil)
	if err != nil {
		return nil, errors.New("a secret value cannot be read with the store's key")
	}
	return data.Decode(plain)
}
