package engine

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"hubbub/hub/data"
)

const sealedPrefix = "sealed:"

// Vault encrypts the secrets that have to wait in the store. Its key lies in a
// file of its own, so a copy of the store does not give them away.
type Vault struct {
	cipher func() (cipher.AEAD, error)
}

// NewVault returns a Vault whose key file is read, or made, when first needed.
func NewVault(keyFile string) *Vault {
	return &Vault{sync.OnceValues(func() (cipher.AEAD, error) {
		key, err := os.ReadFile(keyFile)
		if errors.Is(err, fs.ErrNotExist) {
			key = make([]byte, 32)
			rand.Read(key)
			err = writeSynced(keyFile, key)
		}
		if err != nil {
			return nil, fmt.Errorf("the key for secret values: %w", err)
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, fmt.Errorf("%s is not a key: %w", keyFile, err)
		}
		return cipher.NewGCMWithRandomNonce(block)
	})}
}

func writeSynced(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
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
		return nil, errors.New("a secret value cannot be read with the store's key file")
	}
	return data.Decode(plain)
}
