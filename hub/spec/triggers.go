package spec

import "hubbub/hub/yamlfile"

// Triggers are the ways in which an automation starts with nobody present.
type Triggers struct{}

func (p parser) triggers(_ yamlfile.Place) {}
