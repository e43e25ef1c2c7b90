package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"hubbub/examples"
)

//go:embed starter.yaml
var starterConfig []byte

type initCommand struct {
	Dir string `arg:"" optional:"" help:"The folder to write to. By default that of --config."`
}

func (c initCommand) Run(g globals) error {
	config := g.Config
	if c.Dir != "" {
		config = filepath.Join(c.Dir, filepath.Base(g.Config))
	}
	dir := filepath.Dir(config)
	for _, path := range []string{config, filepath.Join(dir, "automations")} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s already exists, so nothing was written: name another folder, as in `hubbub init ops`", path)
		}
	}
	if err := os.CopyFS(dir, examples.Automations); err != nil {
		return err
	}
	if err := os.WriteFile(config, starterConfig, 0o600); err != nil {
		return err
	}
	fmt.Printf("Wrote %s, and starter automations in %s.\n", config, filepath.Join(dir, "automations"))
	fmt.Println("Next: fill in slack or teams and the admins, then run `hubbub check` and `hubbub serve` in that folder.")
	return nil
}
