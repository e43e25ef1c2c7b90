package guardrails

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// Expression is compiled expr-lang that knows which names it reads, because
// the language itself takes a misspelt name for nil.
type Expression struct {
	source  string
	program *vm.Program
	names   names
	meter   metering
}

// Path is a name and the fields taken from it, such as inputs.month.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

// Compile parses source.
func Compile(source string) (*Expression, error) {
	e := &Expression{source: strings.TrimSpace(source)}
	if len(e.source) > maxExpression {
		return nil, fmt.Errorf("an expression may have %d bytes: move the work into a step", maxExpression)
	}
	var err error
	if e.program, err = expr.Compile(e.source, expr.Patch(&e.names), expr.Patch(&e.meter), spendFunction, uniqFunction); err != nil {
		return nil, fmt.Errorf("cannot read the expression `%s`: %s", e.source, brief(err))
	}
	e.names.paths = slices.DeleteFunc(e.names.paths, func(p Path) bool { return slices.Contains(e.names.local, p[0]) })
	return e, nil
}

// UnmarshalText compiles a condition, written bare or in {{ }}.
func (e *Expression) UnmarshalText(text []byte) error {
	source := strings.TrimSpace(string(text))
	if strings.HasPrefix(source, "{{") && strings.HasSuffix(source, "}}") {
		source = source[2 : len(source)-2]
	}
	compiled, err := Compile(source)
	if err == nil {
		*e = *compiled
	}
	return err
}

func (e *Expression) String() string { return e.source }

// Paths returns what the expression reads, as far as its text tells.
func (e *Expression) Paths() []Path { return e.names.paths }

// Eval returns the expression's value.
func (e *Expression) Eval(facts map[string]any) (any, error) {
	value, err := e.run(facts)
	if err != nil {
		return nil, fmt.Errorf("cannot work out `%s`: %s", e.source, brief(err))
	}
	return value, nil
}

// Holds evaluates a condition.
func (e *Expression) Holds(facts map[string]any) (bool, error) {
	value, err := e.Eval(facts)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("`%s` must be true or false: compare it with something", e.source)
	}
	return holds, err
}

// MayHold is true unless the condition is plainly false, so that a guard with a
// fault in it stays shut.
func (e *Expression) MayHold(facts map[string]any) bool {
	holds, err := e.Holds(facts)
	return holds || err != nil || e.Missing(facts) != nil
}

// Missing returns the first path that names a field which facts lack. An
// expression with ?. or ?? expects that, and lacks nothing.
func (e *Expression) Missing(facts map[string]any) Path {
	if e.names.lenient {
		return nil
	}
	for _, path := range e.names.paths {
		object := facts
		for i := 0; i < len(path) && object != nil; i++ {
			value, found := object[path[i]]
			if !found {
				return path[:i+1]
			}
			object, _ = value.(map[string]any)
		}
	}
	return nil
}

// names collects paths as it visits a syntax tree, children first.
type names struct {
	paths   []Path
	local   []string
	lenient bool
}

func (n *names) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		n.paths = append(n.paths, Path{node.Value})
	case *ast.MemberNode:
		n.lenient = n.lenient || node.Optional
		if path := pathOf(node); path != nil {
			n.paths[len(n.paths)-1] = path // it extends the one just visited
		}
	case *ast.BinaryNode:
		n.lenient = n.lenient || node.Operator == "??"
	case *ast.VariableDeclaratorNode:
		n.local = append(n.local, node.Name)
	}
}

func pathOf(node ast.Node) Path {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return Path{node.Value}
	case *ast.MemberNode:
		field, named := node.Property.(*ast.StringNode)
		if parent := pathOf(node.Node); parent != nil && named {
			return append(parent, field.Value)
		}
	}
	return nil
}

// brief leaves out the drawing of the source that expr adds to its errors.
func brief(err error) string {
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err.Error()
	case strings.HasPrefix(located.Message, "unrecognized character") && strings.ContainsAny(located.Message, "“”„‘’"):
		return located.Message + "; use straight quotes"
	case located.Message == "memory budget exceeded":
		return errTooLarge.Error()
	}
	return located.Message
}
