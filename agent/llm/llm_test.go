package llm_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hubbub/agent/llm"
)

func TestStoredFormIsStable(t *testing.T) {
	const stored = `[{"role":"user","text":"hi"},` +
		`{"role":"assistant","calls":[{"id":"a","name":"find","arguments":{"q":1}}]},` +
		`{"role":"tool","text":"no","callId":"a","failed":true}]`
	want := []llm.Message{
		{Role: llm.User, Text: "hi"},
		{Role: llm.Assistant, Calls: []llm.Call{{ID: "a", Name: "find", Arguments: []byte(`{"q":1}`)}}},
		{Role: llm.ToolResult, Text: "no", CallID: "a", Failed: true},
	}
	var got []llm.Message
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
	if written, err := json.Marshal(want); err != nil || string(written) != stored {
		t.Errorf("wrote %s, %v", written, err)
	}
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"run_Job-2":             "run_Job-2",
		"tickets.create/é":      "tickets_create__",
		"":                      "_",
		strings.Repeat("a", 65): strings.Repeat("a", 64),
	} {
		if got := llm.SafeName(name); got != want {
			t.Errorf("SafeName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestTrimKeepsTheMostWholeTurnsThatFit(t *testing.T) {
	turn := func(bytes, rounds int) []llm.Message {
		messages := []llm.Message{{Role: llm.User, Text: strings.Repeat("x", bytes)}}
		for range rounds {
			messages = append(messages,
				llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "a", Name: "find", Arguments: []byte("{}")}}},
				llm.Message{Role: llm.ToolResult, CallID: "a", Text: "found"})
		}
		return append(messages, llm.Message{Role: llm.Assistant, Text: "done"})
	}
	size := func(turns [][]llm.Message) int { return llm.Request{Messages: slices.Concat(turns...)}.Size() }
	turns := [][]llm.Message{turn(5, 0), turn(200, 2), turn(1, 1), turn(40, 3)}

	for limit := -1; limit <= size(turns)+1; limit++ {
		kept := turns
		for len(kept) > 1 && size(kept) > limit {
			kept = kept[1:]
		}
		if got, want := llm.Trim(slices.Concat(turns...), limit), slices.Concat(kept...); !reflect.DeepEqual(got, want) {
			t.Fatalf("within %d bytes: kept %d messages, want %d", limit, len(got), len(want))
		}
	}
}

func TestTrimDropsWhatBelongsToNoTurn(t *testing.T) {
	orphan, ask := llm.Message{Role: llm.ToolResult, CallID: "a"}, llm.Message{Role: llm.User, Text: "hi"}
	if got := llm.Trim([]llm.Message{orphan, ask}, 1000); !reflect.DeepEqual(got, []llm.Message{ask}) {
		t.Errorf("kept %+v", got)
	}
	if got := llm.Trim(nil, 1000); len(got) != 0 {
		t.Errorf("kept %+v of nothing", got)
	}
}
