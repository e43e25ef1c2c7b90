package input

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestJSONIsReadHoweverItIsGiven(t *testing.T) {
	spec := Spec{Type: JSON}
	nested := map[string]any{"rows": []any{[]any{1, 2.5}}, "id": 9007199254740993}
	for _, c := range []struct{ raw, want any }{
		{nested, nested},
		{`{"rows": [[1, 2.5]], "id": 9007199254740993}`, nested},
		{"```json\n{“rows”:\u00a0[[1, 2.5]], “id”: 9007199254740993}\n```", nested},
		{`["say “hi”"]`, []any{"say “hi”"}},
		{[]any{"one"}, []any{"one"}},
	} {
		got, err := spec.Parse(c.raw, here)
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v gave %v, %v", c.raw, got, err)
		}
		if again, _ := spec.Parse(spec.Show(got), here); !reflect.DeepEqual(again, c.want) {
			t.Errorf("%v is shown as %s", c.raw, spec.Show(got))
		}
	}
}

func TestWhatIsNoJSONIsRefused(t *testing.T) {
	for raw, want := range map[any]string{
		"soon": "in JSON", 5: "in JSON", "{a: 1}": "double quotes", strings.Repeat("[", maxBytes+1): "limit",
		`{"a": 1, "a": 2}`: "same name twice", strings.Repeat("[", 600) + strings.Repeat("]", 600): "too deep",
	} {
		_, err := Spec{Type: JSON}.Parse(raw, here)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrWrongKind) != (want == "in JSON") {
			t.Errorf("%.20v gave %v, want %q", raw, err, want)
		}
	}
}
