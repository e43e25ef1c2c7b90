package app

import (
	"errors"
	"io/fs"
	"os"

	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// Setup is all that hubbub reads from files.
type Setup struct {
	*Config
	World   spec.World
	Catalog *catalog.Catalog
	// Dial replaces the machine's network, if it is not nil.
	Dial builtin.Dial
}

// Load reads the config and its automations, and finds every fault of both at once.
func Load(path string, dial builtin.Dial) (Setup, yamlfile.Faults) {
	config, faults := LoadConfig(path)
	if config == nil {
		return Setup{}, faults
	}
	s := Setup{Config: config, World: config.World(builtin.Actions(dial)), Catalog: catalog.New(nil), Dial: dial}
	if _, err := os.Stat(config.Automations); errors.Is(err, fs.ErrNotExist) && config.mayLackAutomations {
		return s, append(faults, yamlfile.Fault{File: config.Automations, Message: "there is no such folder, so there is nothing to run", Warning: true})
	}
	var more yamlfile.Faults
	s.Catalog, more = catalog.Load(config.Automations, s.World)
	return s, append(faults, more...)
}
