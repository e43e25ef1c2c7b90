package models_test

import (
	"reflect"
	"strings"
	"testing"

	"hubbub/agent/models"
	"hubbub/hub/data"
)

type object = map[string]any

func parse(t *testing.T, written ...any) models.Fields {
	t.Helper()
	fields, err := models.ParseFields(written)
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestValues(t *testing.T) {
	const refused = "refused"
	for kind, cases := range map[string]map[string]any{
		"number": {
			`"$576"`: 576, `"576 USD"`: 576, `"US$ 1,234.50"`: 1234.5, `"-$5"`: -5, `"$-5"`: -5, `"1.234,56\u00a0€"`: 1234.56, `"12,5%"`: 12.5,
			`"CHF 1'200.50"`: 1200.5, `"1 200"`: 1200, `"1,200"`: 1200, `0`: 0, `1e3`: 1000, `9007199254740993`: 9007199254740993,
			`""`: nil, `"N/A"`: nil, `null`: nil,
			`"$5k"`: refused, `"5 MIL"`: refused, `"MAY 5"`: refused, `"3 to 4"`: refused, `"3 4"`: refused, `"2026-03-31"`: refused, `true`: refused, `[1,2]`: refused,
		},
		"boolean": {`true`: true, `false`: false, `"Yes"`: true, `"unknown"`: nil, `"perhaps"`: refused},
		"text":    {`" a "`: "a", `12`: "12", `"N/A"`: "N/A", `" "`: nil, `["a"]`: `["a"]`},
	} {
		for written, want := range cases {
			output, err := parse(t, object{"name": "x", "type": kind}).Read([]byte(`{"x":` + written + `}`))
			got := output["x"]
			if err != nil {
				got = refused
			}
			if got != want {
				t.Errorf("%s as a %s: got %#v (%v), want %#v", written, kind, got, err, want)
			}
		}
	}
}

func TestNamesThatLookAlikeStayApart(t *testing.T) {
	fields := parse(t, object{"name": "a b"}, object{"name": "a_b"}, object{"name": "金額"}, object{"name": "日付"}, object{"name": "Due Date"})
	if schema := string(fields.Schema()); !strings.Contains(schema, `"field_1":{"title":"a b"`) || !strings.Contains(schema, `"field_4":{"title":"日付"`) {
		t.Errorf("the schema is %s", schema)
	}
	got, err := fields.Read([]byte(`{"a_b":"1","金額":"2","field_4":"3","dueDate":"4"}`))
	if want := (data.Object{"a b": nil, "a_b": "1", "金額": "2", "日付": "3", "Due Date": "4"}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWhereTheAnswerMayBe(t *testing.T) {
	fields := parse(t, object{"name": "x"})
	for answer, want := range map[string]any{
		"Here {it} is:\n```json\n{\"x\":\"1\"}\n```\nAnything else?": "1",
		"{\"x\":\"```\"}": "```",
		`<think>{"x":"draft"}</think> {"x":"final"}`: "final",
	} {
		if got, err := fields.Read([]byte(answer)); err != nil || got["x"] != want {
			t.Errorf("%s: got %v, %v", answer, got, err)
		}
	}
	for _, answer := range []string{"", "null", `{"x":"1`, `{"result":{"x":"1"}}`, `[{"x":"1"},{"x":"2"}]`} {
		if got, err := fields.Read([]byte(answer)); err == nil {
			t.Errorf("%s: got %v", answer, got)
		}
	}
}
