package tools_test

import (
	"testing"

	"hubbub/hub/tools"
)

func TestTheBareSchemaSpendsNoWords(t *testing.T) {
	const want = `{"type":"object","properties":{"automation":{"type":"string"},"inputs":{"type":"object"}},"required":["automation"]}`
	if got := string(tools.RunAutomation.BareSchema()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
