package rest

import (
	"strings"

	"hubbub/hub/spec"
	"hubbub/hub/wire"
)

// searchAutomations ranks the best page for q, or without q pages through all by id.
func (a api) searchAutomations(c call) (page[wire.Automation], error) {
	cursor, limit, err := c.paging()
	if err != nil {
		return page[wire.Automation]{}, err
	}
	query := c.URL.Query()
	keep := a.hub.Visible(c.Context(), c.by.Person).Within(query.Get("workspace"), query.Get("collection"))
	var found []*spec.Automation
	next := ""
	if q := strings.TrimSpace(query.Get("q")); q != "" {
		found = a.hub.Catalog.Search(q, limit, keep).Ranked
	} else {
		found, next = a.hub.Automations(keep, cursor, limit)
	}
	items := make([]wire.Automation, len(found))
	for i, each := range found {
		items[i] = wire.NewAutomation(each)
	}
	return newPage(items, next), nil
}

func (a api) getAutomation(c call) (wire.Automation, error) {
	return wire.FindAutomation(c.Context(), a.hub, c.by.Person, c.PathValue("id"))
}
