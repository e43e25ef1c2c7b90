package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"hubbub/hub/spec"
	"hubbub/hub/wire"
)

type list[T any] struct {
	Items []T `json:"items"`
}

func (s Server) searchAutomations(ctx context.Context, c call) (list[wire.Automation], string, error) {
	keep := s.Hub.Visible(ctx, c.by.Person).Within(c.Workspace, c.Collection)
	var found []*spec.Automation
	message := "These fit, best first."
	if strings.TrimSpace(c.Query) != "" {
		found = s.Hub.Catalog.Search(c.Query, maxFound, keep).Ranked
	} else {
		all := s.Hub.Catalog.List(keep)
		found = all[:min(len(all), maxFound)]
		message = fmt.Sprintf("These are %d of %d, by id.", len(found), len(all))
	}
	if len(found) == 0 {
		message = "Nothing fits among the automations that " + c.by.Name + " may run."
	}
	items := make([]wire.Automation, len(found))
	for i, a := range found {
		items[i] = wire.NewAutomation(a)
		message += fitOptions(items[i], maxOptionsFound)
	}
	return list[wire.Automation]{items}, message, nil
}

func (s Server) getAutomation(ctx context.Context, c call) (wire.Automation, string, error) {
	found, err := wire.FindAutomation(ctx, s.Hub, c.by.Person, c.Automation)
	return found, fmt.Sprintf("%s has the risk %s.", found.Name, found.Risk) + fitOptions(found, maxOptions), err
}
