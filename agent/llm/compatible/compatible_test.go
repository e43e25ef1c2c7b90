package compatible

import (
	"strings"
	"testing"

	"hubbub/agent/llm"
	"hubbub/testutil/fakemodel"
)

func TestOnlyOpenAIAndAzureWantTheNewCap(t *testing.T) {
	for baseURL, want := range map[string]bool{
		"https://api.openai.com/v1":                          true,
		"https://Acme.OpenAI.azure.com/openai/v1":            true,
		"https://acme.cognitiveservices.azure.com/openai/v1": true,
		"http://127.0.0.1:11434/v1":                          false,
		"https://gateway.example/api.openai.com":             false,
	} {
		if got := wantsNewCap(baseURL); got != want {
			t.Errorf("wantsNewCap(%q) = %v", baseURL, got)
		}
	}
}

func TestCapIsSentUnderOneName(t *testing.T) {
	for newCap, want := range map[bool]string{false: `"max_tokens":50`, true: `"max_completion_tokens":50`} {
		fake := fakemodel.New("")
		fake.Script(fakemodel.Say("hello"))
		m := New(fakemodel.URL, "", fake.Client()).(model)
		m.newCap = newCap
		if _, err := m.Complete(t.Context(), llm.Request{Model: "m", MaxTokens: 50, Messages: []llm.Message{{Role: llm.User, Text: "hi"}}}); err != nil {
			t.Fatal(err)
		}
		if body := string(fake.Requests()[0].Body); !strings.Contains(body, want) {
			t.Errorf("sent %s, want %s", body, want)
		}
	}
}
