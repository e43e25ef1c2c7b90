package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hubbub/agent/llm/provider"
	"hubbub/guardrails"
	"hubbub/testutil/fakemodel"
)

func TestValidate(t *testing.T) {
	for _, c := range []provider.Config{
		{Type: "openai", APIKey: key},
		{Type: "Anthropic", APIKey: key + "\n"},
		{Type: "compatible", BaseURL: "http://127.0.0.1:11434/v1/"},
	} {
		same(t, c.Validate(), nil)
	}
	for words, c := range map[string]provider.Config{
		"use openai, anthropic":    {Type: "ollama"},
		"baseUrl must be":          {Type: "compatible"},
		"v1. apiKey is missing":    {Type: "openai", BaseURL: "localhost:11434"},
		"use type compatible":      {Type: "openai", BaseURL: "http://127.0.0.1:11434/v1", APIKey: key},
		"no user, password":        {Type: "compatible", BaseURL: "https://me:" + key + "@model.invalid"},
		"a key belongs in apiKey":  {Type: "compatible", BaseURL: fakemodel.URL + "?key=" + key},
		"remove /chat/completions": {Type: "compatible", BaseURL: fakemodel.URL + "/chat/completions"},
		"prices must be":           {Type: "openai", APIKey: key, Prices: provider.Prices{Output: -1}},
		"copy the key again":       {Type: "anthropic", APIKey: "“" + key + "”"},
	} {
		wantError(t, c.Validate(), guardrails.Configuration, words)
		_, err := provider.New(c, nil)
		wantError(t, err, guardrails.Configuration, words)
	}
}

func TestOverHTTP(t *testing.T) {
	for kind, path := range map[string]string{"compatible": "/v1/", "openai": "/v1", "anthropic": ""} {
		fake := fakemodel.New(key)
		server := httptest.NewUnstartedServer(fake)
		t.Cleanup(server.Close)
		var client *http.Client
		if kind == "openai" {
			server.StartTLS()
			client = server.Client()
		} else {
			server.Start()
		}
		model, err := provider.New(provider.Config{Type: kind, BaseURL: server.URL + path, APIKey: key}, client)
		if err != nil {
			t.Fatal(err)
		}
		r := rig{T: t, fake: fake, model: model}
		same(t, r.complete(ask("<hi>"), fakemodel.Say("hello")).Message.Text, "hello")
	}
}

func TestEnvironmentIsIgnored(t *testing.T) {
	for name := range strings.FieldsSeq(`OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_MODEL OPENAI_ORGANIZATION OPENAI_ORG_ID
		OPENAI_PROJECT_ID OPENAI_BASE_URL OPENAI_API_BASE OPENAI_CUSTOM_HEADERS ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN
		ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_PROFILE`) {
		t.Setenv(name, "ambient: ambient")
	}
	onEach(t, func(r rig) {
		r.complete(ask("hi"), fakemodel.Say("hello"))
		if sent := fmt.Sprintf("%v %s", r.sent().Header, r.sent().Body); strings.Contains(sent, "ambient") {
			r.Errorf("sent %s", sent)
		}
	})

	open := fakemodel.New("")
	model, err := provider.New(provider.Config{Type: "compatible", BaseURL: fakemodel.URL}, open.Client())
	if err != nil {
		t.Fatal(err)
	}
	r := rig{T: t, fake: open, model: model}
	r.complete(ask("hi"), fakemodel.Say("hello"))
	same(t, r.sent().Header.Values("Authorization"), nil)
}
