package app

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"hubbub/agent/actions"
	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/agent/loop"
	"hubbub/agent/models"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/connect"
	"hubbub/hub/engine"
	"hubbub/hub/scoped"
	"hubbub/hub/spec"
	"hubbub/hub/webfetch"
	"hubbub/hub/yamlfile"
)

// Setup is all that hubbub reads from files.
type Setup struct {
	*Config
	World   spec.World
	Catalog *catalog.Catalog
	// Dial replaces the machine's network, if it is not nil.
	Dial builtin.Dial

	connections *connect.Set
	models      *models.Set
}

// Load reads the config and its automations, and finds every fault of both at once.
func Load(path string, dial builtin.Dial) (Setup, yamlfile.Faults) {
	config, faults := LoadConfig(path)
	if config == nil {
		return Setup{}, faults
	}
	s := Setup{Config: config, Catalog: catalog.New(nil), Dial: dial}
	s.connections = connect.New(config.Connections, filepath.Dir(path), dial)
	s.models = s.openModels()
	s.World = config.World(s.actions(path))
	if _, err := os.Stat(config.Automations); errors.Is(err, fs.ErrNotExist) && config.mayLackAutomations {
		return s, append(faults, yamlfile.Fault{File: config.Automations, Message: "there is no such folder, so there is nothing to run", Warning: true})
	}
	var more yamlfile.Faults
	s.Catalog, more = catalog.Load(config.Automations, s.World)
	return s, slices.Concat(faults, more, s.keyFaults())
}

// actions returns all that steps and agents can call.
func (s Setup) actions(configPath string) action.Set {
	all := builtin.Actions(s.Dial)
	all[engine.ChildAction], all["web.fetch"] = engine.Child{}, webfetch.New(all["http"])
	all["ai.agent"] = loop.New(s.models)
	maps.Copy(all, actions.New(s.models))
	maps.Copy(all, scoped.Actions(configPath, s.Automations, s.Store, s.Scratch(), s.KeyFile()))
	maps.Copy(all, s.connections.Actions())
	return all
}

// openModels contacts nobody. A provider with a fault is left out, and the config's check names it.
func (s Setup) openModels() *models.Set {
	set := &models.Set{Models: map[string]llm.Model{}, Configs: s.Providers}
	for name, config := range s.Providers {
		if model, err := provider.New(config, s.client(0)); err == nil {
			set.Models[name] = model
		}
	}
	if s.Assistant != nil {
		set.DefaultProvider, set.DefaultModel = s.Assistant.Provider, s.Assistant.Model
	}
	if searx := s.connections.Searcher(); searx != nil {
		set.Searcher = searcher{searx}
	}
	return set
}
