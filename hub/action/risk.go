package action

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/hub/data"
)

// Risk says what it takes to start an automation, or for an agent to make a call.
type Risk string

// Read runs at once, Write is confirmed by the requester, Destructive needs approval.
const (
	Read        Risk = "read"
	Write       Risk = "write"
	Destructive Risk = "destructive"
)

var risks = []Risk{Read, Write, Destructive}

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Risk) UnmarshalText(text []byte) error {
	if *r = Risk(strings.ToLower(string(text))); !slices.Contains(risks, *r) {
		return fmt.Errorf("%q is not a risk: use read, write or destructive", text)
	}
	return nil
}

// AtLeast returns the greater of two risks.
func (r Risk) AtLeast(other Risk) Risk {
	return risks[max(slices.Index(risks, r), slices.Index(risks, other), 0)]
}

// Always is the Description.Risk of an action whose calls are all alike.
func (r Risk) Always(data.Object) Risk { return r }

// RiskOf rates a call.
func (d Description) RiskOf(with data.Object) Risk {
	if d.Risk == nil {
		return Destructive
	}
	return d.Risk(with)
}
