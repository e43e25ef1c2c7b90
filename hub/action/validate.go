package action

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// Param returns the parameter with this name.
func (d Description) Param(name string) (Param, bool) {
	if i := slices.IndexFunc(d.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return d.Params[i], true
	}
	return Param{Name: name, Kind: JSON}, false
}

// Validate refuses filled-in arguments that the action cannot take.
func (d Description) Validate(with data.Object) (err error) {
	for _, name := range with.Names() {
		if _, known := d.Param(name); !known && !d.Open {
			err = cmp.Or(err, fmt.Errorf("there is no argument %q", name))
		}
	}
	for _, param := range d.Params {
		err = cmp.Or(err, param.Accepts(with[param.Name]))
	}
	if err == nil && d.Check != nil {
		err = d.Check(with, false)
	}
	if err != nil {
		return guardrails.Errorf(guardrails.Validation, "The step cannot use its values: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return nil
}

// HostAllowed reports whether a list of hosts, with or without ports, names a URL's.
func HostAllowed(hosts []string, u *url.URL) bool {
	return slices.ContainsFunc(hosts, func(host string) bool {
		return strings.EqualFold(host, u.Hostname()) || strings.EqualFold(host, u.Host)
	})
}
