package app

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hubbub/testutil/fakemodel"
)

func TestAProviderThatOnlyAStepUsesIsTried(t *testing.T) {
	model := fakemodel.New("the-right-key")
	model.Script(fakemodel.Say("OK"))
	server := httptest.NewServer(model)
	defer server.Close()

	dir := t.TempDir()
	config := fmt.Sprintf(`providers:
  good: {type: compatible, baseUrl: "%[1]s/v1", apiKey: the-right-key}
  stale: {type: compatible, baseUrl: "%[1]s/v1", apiKey: an-old-key}
  unused: {type: compatible, baseUrl: "%[1]s/v1"}`, server.URL)
	const automation = `name: Ask
steps:
  - {id: a, action: ai.ask, with: {prompt: Hi, provider: good, model: small}}
  - {id: b, action: ai.ask, with: {prompt: Hi, provider: stale, model: small}}`
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "hubbub.yaml"), []byte(config), 0o600),
		os.Mkdir(filepath.Join(dir, "automations"), 0o700),
		os.WriteFile(filepath.Join(dir, "automations", "ask.yaml"), []byte(automation), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	setup, faults := Load(filepath.Join(dir, "hubbub.yaml"), nil)
	if err := faults.Err(); err != nil {
		t.Fatal(err)
	}

	var outcomes []string
	for _, trial := range setup.TryServices(t.Context()) {
		outcomes = append(outcomes, fmt.Sprint(trial.Service, " ok=", trial.Err == nil, " minor=", trial.Minor))
	}
	const want = "providers.good ok=true minor=false; providers.stale ok=false minor=false; providers.unused ok=false minor=true"
	if got := strings.Join(outcomes, "; "); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
