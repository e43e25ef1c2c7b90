package connect

import "hubbub/hub/yamlfile"

// Auth is how a connection proves who it is.
type Auth struct {
	Token string `yaml:"token"`
}

func (Auth) check(yamlfile.Place) {}
