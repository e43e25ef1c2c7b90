package people_test

import (
	"testing"

	"hubbub/hub/people"
)

func TestAMarkChangesWithItsTokenAndItsKey(t *testing.T) {
	mark := func(token, via, key string) string {
		return people.New(people.Config{People: map[string]people.Entry{"Ana": {Token: token}}}, nil).TokenMark(via, key)
	}
	first := mark("one", "token:ana", "key")
	if first == "" || first != mark("one", "token:ana", "key") {
		t.Error("another process does not make the same mark")
	}
	for _, other := range []string{mark("two", "token:ana", "key"), mark("", "token:ana", "key"), mark("one", "token:ana", "other")} {
		if other == first || other == "" {
			t.Errorf("got the mark %q, beside %q", other, first)
		}
	}
	if got := mark("one", "slack:U1", "key"); got != "" {
		t.Error("an account has the mark", got)
	}
}
