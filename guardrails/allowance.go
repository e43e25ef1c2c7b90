package guardrails

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
)

// Limits of one expression. The language counts the items that it builds, but
// not their size, how often one is shared, or time.
const (
	maxExpression = 10_000
	// MaxYield bounds the bytes that an expression or a template comes to.
	MaxYield = 64 << 20
	maxTime  = 2 * time.Second
	// itemSize is what any value counts for, beside its text.
	itemSize = 16
)

var (
	errTooLarge = errors.New("it builds too large a value: do that work in a step")
	errTooSlow  = fmt.Errorf("it takes over %v: do that work in a step", maxTime)
)

// An allowance is what one evaluation has left.
type allowance struct {
	bytes    int
	deadline time.Time // only for an expression that can loop
}

func (a *allowance) spend(value any) (any, error) {
	if a.count(reflect.ValueOf(value)); a.bytes < 0 {
		return nil, errTooLarge
	}
	return value, nil
}

// count takes value as if it were written out. It stops early, as one that
// holds the same list many times over can be vast.
func (a *allowance) count(value reflect.Value) {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	a.bytes -= itemSize
	switch value.Kind() {
	case reflect.String:
		a.bytes -= value.Len()
	case reflect.Slice:
		for i := 0; i < value.Len() && a.bytes >= 0; i++ {
			a.count(value.Index(i))
		}
	case reflect.Map:
		for entries := value.MapRange(); a.bytes >= 0 && entries.Next(); {
			a.count(entries.Key())
			a.count(entries.Value())
		}
	}
}

func (e *Expression) run(facts map[string]any) (any, error) {
	if e.meter.needed {
		metered := map[string]any{allowanceName: &allowance{MaxYield, time.Now().Add(maxTime)}}
		maps.Copy(metered, facts)
		facts = metered
	}
	value, err := expr.Run(e.program, facts)
	if err != nil {
		return nil, err
	}
	return (&allowance{bytes: MaxYield}).spend(value)
}

// Nobody can type these names.
const allowanceName, spendName = "the allowance", "spend it"

// metering makes each turn of a loop, and each `let`, pay for its value.
type metering struct{ needed bool }

func (m *metering) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.PredicateNode:
		m.charge(&node.Node)
	case *ast.VariableDeclaratorNode:
		m.charge(&node.Value)
	}
}

func (m *metering) charge(value *ast.Node) {
	m.needed = true
	ast.Patch(value, &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: spendName},
		Arguments: []ast.Node{&ast.IdentifierNode{Value: allowanceName}, *value},
	})
}

var spendFunction = expr.Function(spendName, func(arguments ...any) (any, error) {
	left, value := arguments[0].(*allowance), arguments[1]
	if time.Now().After(left.deadline) {
		return nil, errTooSlow
	}
	return left.spend(value)
})

// uniqFunction stands in for the language's own, which compares every pair.
var uniqFunction = expr.Function("uniq", func(arguments ...any) (any, error) {
	list := reflect.ValueOf(arguments[0])
	if list.Kind() != reflect.Slice {
		return nil, errors.New("uniq takes a list")
	}
	distinct, seen := []any{}, map[string]bool{}
	for _, item := range list.Seq2() {
		if key := fmt.Sprintf("%#v", item.Interface()); !seen[key] {
			distinct, seen[key] = append(distinct, item.Interface()), true
		}
	}
	return distinct, nil
}, new(func(any) []any))
