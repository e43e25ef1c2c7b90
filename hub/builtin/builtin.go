// Package builtin holds the actions that need no connection.
package builtin

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"hubbub/hub/action"
	"hubbub/hub/data"
)

// Dial opens a connection, as net.Dialer.DialContext does.
type Dial = func(ctx context.Context, network, address string) (net.Conn, error)

// Actions returns the built-in actions. With a nil dial, `http` uses the machine's network.
func Actions(dial Dial) action.Set {
	return action.Set{"shell": shell{grace: 5 * time.Second}, "http": newWeb(dial), "wait": wait{}, "fail": fail{}, "chat.post": post{}}
}

// asJSON returns nil for text that is not JSON.
func asJSON(text string) any {
	value, _ := data.Decode([]byte(strings.TrimPrefix(text, "\uFEFF")))
	return value
}

// accepted reports whether code is in the call's list, or else is a usual sign of success.
func accepted(call action.Call, list string, code int, usual bool) bool {
	if call.With[list] == nil {
		return usual
	}
	return slices.Contains(call.List(list), strconv.Itoa(code))
}

func checkCodes(with data.Object, list string) error {
	for _, code := range (action.Call{With: with}).List(list) {
		if _, err := strconv.Atoi(code); err != nil && !hasHole(code) {
			return fmt.Errorf("%s must be a list of whole numbers, and %q is not one", list, code)
		}
	}
	return nil
}

func exactlyOne(with data.Object, a, b string) error {
	if (with[a] == nil) == (with[b] == nil) {
		return fmt.Errorf("give either %s or %s", a, b)
	}
	return nil
}

func hasHole(text string) bool { return strings.Contains(text, "{{") }
