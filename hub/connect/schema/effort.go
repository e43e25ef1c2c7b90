package schema

import "slices"

// The validator cannot be interrupted. It takes cubic time over nesting, and
// follows every way through alternatives that refer to the same parts.
const (
	maxDepth = 100 // of objects and lists
	maxSteps = 200_000
)

// effort counts the steps that checking a value against each part of a schema could take.
type effort struct {
	root  Node
	steps int
}

func (e *effort) bearable(value any, depth int) bool {
	parts := list(value)
	if node, ok := value.(Node); ok {
		e.apply(node, nil)
		for _, part := range node {
			parts = append(parts, part)
		}
	}
	return depth <= maxDepth && e.steps <= maxSteps && !slices.ContainsFunc(parts, func(part any) bool { return !e.bearable(part, depth+1) })
}

// apply visits all that applies to the same value as the node does.
func (e *effort) apply(value any, followed []string) {
	node, ok := value.(Node)
	if !ok || e.steps > maxSteps {
		return
	}
	e.steps += 1 + len(followed)
	if ref, ok := node["$ref"].(string); ok && !slices.Contains(followed, ref) {
		e.apply(Follow(ref, e.root), append(followed, ref))
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
		e.apply(node[keyword], followed)
		for _, part := range list(node[keyword]) {
			e.apply(part, followed)
		}
	}
}
