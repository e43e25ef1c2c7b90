package app

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/input"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/store/postgres"
)

const (
	keySize   = 32
	keyAdvice = "give every node the same storeKey, which `openssl rand -hex 32` makes"
)

// OpenStore is a store that its opener has to close.
type OpenStore interface {
	store.Store
	io.Closer
}

// OpenStore opens the file or the database that `store` names.
func (c *Config) OpenStore(ctx context.Context) (OpenStore, error) {
	if c.Database != "" {
		return postgres.Open(ctx, c.Database)
	}
	return bolt.Open(c.Store)
}

// Scratch returns the folder that holds the runs' own.
func (c *Config) Scratch() string { return c.Store + ".runs" }

// KeyFile returns where a single node without storeKey keeps its key.
func (c *Config) KeyFile() string { return c.Store + ".key" }

// checkStore also moves a URL from Store to Database.
func (c *Config) checkStore(root yamlfile.Place) {
	if key, err := hex.DecodeString(c.StoreKey); root.Key("storeKey").Written() && !root.Key("storeKey").Faulty() && (err != nil || len(key) != keySize) {
		root.Key("storeKey").Faultf("storeKey must be %d hexadecimal digits: `openssl rand -hex 32` makes one", 2*keySize)
	}
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(c.Store), "://")
	if !isURL {
		if strings.Contains(c.Store, "dbname=") || strings.HasPrefix(strings.ToLower(c.Store), "postgres:") { // would make a file of that name
			root.Key("store").Faultf("store must be the path of a file, or a URL that starts with postgres://")
		}
		return
	}
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		root.Key("store").Faultf("store must be the path of a file, or a URL that starts with postgres://")
		return
	}
	var err error
	c.Store, c.Database = "", scheme+"://"+rest
	if c.databasePassword, err = postgres.Password(c.Database); err != nil {
		root.Key("store").Faultf("%v", err)
	}
}

// keyFaults names the automations that a cluster cannot run without storeKey.
func (s Setup) keyFaults() (faults yamlfile.Faults) {
	if s.Database == "" || s.StoreKey != "" {
		return nil
	}
	for _, a := range s.Catalog.List(func(a *spec.Automation) bool {
		return slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Secret }) ||
			slices.ContainsFunc(a.Steps, func(step spec.Step) bool { return step.Sensitive })
	}) {
		faults = append(faults, yamlfile.Fault{File: a.Source.Path, Message: "it has secret values, and on PostgreSQL those need a key: " + keyAdvice})
	}
	return faults
}

// key returns the key to secret values. A single node makes its own.
func (c *Config) key() ([]byte, error) {
	if c.StoreKey != "" {
		return hex.DecodeString(c.StoreKey)
	}
	if c.Database != "" {
		return nil, guardrails.Errorf(guardrails.Configuration, "On PostgreSQL, secret values need a key. An admin has to %s.", keyAdvice)
	}
	key, err := os.ReadFile(c.KeyFile())
	if errors.Is(err, fs.ErrNotExist) {
		key = make([]byte, keySize)
		rand.Read(key)
		err = WriteWhole(c.KeyFile(), func(w io.Writer) error {
			_, err := w.Write(key)
			return err
		})
	}
	if err == nil && len(key) != keySize {
		err = fmt.Errorf("%s is not one", c.KeyFile())
	}
	if err != nil {
		return nil, fmt.Errorf("the key to secret values: %w", err)
	}
	return key, nil
}
