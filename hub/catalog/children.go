package catalog

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// checkChildren finds fault with how automations run one another.
func (c *Catalog) checkChildren(world spec.World) (faults yamlfile.Faults) {
	fault := func(a *spec.Automation, format string, args ...any) {
		faults = append(faults, yamlfile.Fault{File: a.Source.Path, Message: fmt.Sprintf(format, args...)})
	}
	done := map[*spec.Automation]bool{}
	var visit func(a *spec.Automation, trail []string)
	visit = func(a *spec.Automation, trail []string) {
		if i := slices.Index(trail, a.ID); i >= 0 {
			fault(a, "it runs itself in a cycle, which would never end: %s", strings.Join(append(trail[i:], a.ID), " → "))
			return
		}
		if done[a] {
			return
		}
		done[a] = true
		for _, id := range a.Children() {
			child := c.Get(id)
			switch published, _ := world.Actions.Find(id); {
			case child == nil && published == nil:
				fault(a, "a step runs the automation %q, and there is none with that id", id)
			case child == nil:
			case a.Risk == spec.Read && child.Risk != spec.Read:
				fault(a, "it says risk: read, but runs %s, which is %s: raise its risk", child.ID, child.Risk)
			default:
				visit(child, append(slices.Clip(trail), a.ID))
			}
		}
	}
	for _, a := range c.List(Everything) {
		visit(a, nil)
	}
	return faults
}
