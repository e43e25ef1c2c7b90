package template_test

import (
	"net/url"
	"reflect"
	"strings"
	"testing"

	"hubbub/hub/template"
)

func facts(text string) map[string]any {
	return map[string]any{
		"secrets": map[string]any{"KEY": "hidden"},
		"inputs":  map[string]any{"text": text, "n": 3, "big": 12345678.5, "on": true, "list": []any{"a", 1}, "none": nil},
	}
}

func render(written any, text string) (any, error) {
	value, err := template.ParseValue(written)
	if err != nil {
		return nil, err
	}
	return value.Render(facts(text))
}

func parse(t *testing.T, source string) *template.Text {
	t.Helper()
	text, err := template.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestOneExpressionKeepsItsType(t *testing.T) {
	for source, want := range map[string]any{
		`{{ inputs.n }}`:                    3,
		`{{inputs.on}}`:                     true,
		`{{ inputs.list }}`:                 []any{"a", 1},
		`{{ inputs.none }}`:                 nil,
		`{{ inputs.text }}`:                 "007",
		`{{ split("a,b", ",") }}`:           []any{"a", "b"},
		`{{ {a: {b: inputs.n}} }}`:          map[string]any{"a": map[string]any{"b": 3}},
		`{{ inputs.absent ?? "spare" }}`:    "spare",
		`{{ inputs.n }}{{ inputs.n }}`:      "33",
		`{{ inputs.big }} bytes`:            "12345678.5 bytes",
		`<{{ inputs.none }}>`:               "<>",
		`{{ "{{" }} .Name {{ "}}" }} alone`: "{{ .Name }} alone",
	} {
		if got, err := render(source, "007"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v, %v; want %#v", source, got, err, want)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for source, want := range map[string]string{
		`{{ inputs.n`:           "has no }}",
		`{{ inputs. }}`:         "cannot read the expression",
		`{{ }}`:                 "cannot read the expression",
		`{{ inputs.absent }}`:   "there is no inputs.absent",
		`{{ inputs.text + 1 }}`: "cannot work out",
		`{{ inputs.n / 0 }}`:    "not a usable value",
	} {
		if _, err := render(source, "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}

func TestAValueIsEscapedForItsPlaceInAURL(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ source, value, want string }{
		{"https://h.test/a/{{ inputs.text }}/b", "../x y?z#", "https://h.test/a/..%2Fx%20y%3Fz%23/b"},
		{"https://h.test/a/{{ inputs.text }}/b", "..", refused},
		{"https://h.test/?q={{ inputs.text }}&n=1", "a&n=2 #", "https://h.test/?q=a%26n%3D2+%23&n=1"},
		{"https://{{ inputs.text }}.h.test/", "eu-1", "https://eu-1.h.test/"},
		{"https://{{ inputs.text }}.h.test/", "other.test/", refused},
		{"https://h.test{{ inputs.text }}", "@other.test", refused},
		{"{{ inputs.text }}/up", "https://h.test/v1", "https://h.test/v1/up"},
	} {
		if got, err := parse(t, c.source).RenderURL(facts(c.value)); got != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("%s with %q gives %q, %v; want %q", c.source, c.value, got, err, c.want)
		}
	}
}

func FuzzValuesStayData(f *testing.F) {
	for _, seed := range []string{"{{ secrets.KEY }}", `", "admin": true`, "../..", "a&b=c#d", "%2e%2e", "{{ '}}", "\x00\xff\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = template.Parse(text) // as a template it may be refused, but must not panic

		got, err := render(map[string]any{"whole": "{{ inputs.text }}", "part": []any{"<{{ inputs.text }}>"}}, text)
		if want := (map[string]any{"whole": text, "part": []any{"<" + text + ">"}}); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}

		written := parse(t, "https://h.test/a/x{{ inputs.text }}?q={{ inputs.text }}")
		address, err := written.RenderURL(facts(text))
		if err != nil {
			t.Fatal(err)
		}
		u, err := url.Parse(address)
		if err != nil || u.Host != "h.test" || u.Path != "/a/x"+text || !reflect.DeepEqual(u.Query(), url.Values{"q": {text}}) {
			t.Fatalf("%q gives %s, %v", text, address, err)
		}
		if !written.CouldYieldURL(address) {
			t.Fatalf("the template disowns %s", address)
		}
	})
}
