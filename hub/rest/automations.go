package rest

import (
	"slices"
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
		wanted := limit + 1
		found = a.hub.Catalog.List(func(each *spec.Automation) bool {
			if wanted == 0 || each.ID <= cursor || !keep(each) {
				return false
			}
			wanted--
			return true
		})
		if len(found) > limit {
			found, next = slices.Clip(found[:limit]), found[limit-1].ID
		}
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
