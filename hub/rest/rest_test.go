package rest_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/rest"
	"hubbub/hub/run"
	"hubbub/hub/wire"
	"hubbub/testutil/harness"
)

var setup = harness.Setup{Automations: map[string]string{
	"scale": `
name: Scale
description: Scales a service.
workspace: infra
collection: web
tags: [capacity]
examples: [scale web to 3]
owner: dan
inputs:
  - {name: service, type: choice, options: [web, db], default: [web], multiple: true, description: What to scale}
  - {name: replicas, type: number, min: 1, max: 9, default: 2}
  - {name: ticket, pattern: 'OPS-\d+', required: false}
steps:
  - {id: nap, action: wait, with: {for: 1m}}
  - {id: call, action: http, with: {method: POST, url: "http://target.test/scale"}}
report: Scaled.`,
	"import": `
name: Import
risk: read
inputs: [{name: list, type: file}]
steps: [{id: read, action: file.read, with: {path: "{{ inputs.list }}"}}]`,
	"login": `
name: Log In
inputs: [{name: password, secret: true}]
steps: [{id: call, action: http, with: {method: POST, url: "http://target.test/login", body: "{{ inputs.password }}"}}]`,
}}

func fetchDocument(t *testing.T, c *harness.Chat) *openapi3.T {
	t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData([]byte(c.API("ana", "GET /openapi.json", "").Want(http.StatusOK).Body))
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestTheDocumentNamesEveryRouteAndValue(t *testing.T) {
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Request(http.MethodGet, "/api/v2/openapi.json", "").Want(http.StatusUnauthorized)
		doc := fetchDocument(t, c)
		var documented []string
		for path, item := range doc.Paths.Map() {
			for method := range item.Operations() {
				documented = append(documented, method+" "+path)
			}
		}
		served := append(rest.Routes(), "GET /backup") // the wiring serves that one
		slices.Sort(documented)
		slices.Sort(served)
		schemas := doc.Components.Schemas
		for got, want := range map[string]string{
			fmt.Sprint(documented):                                           fmt.Sprint(served),
			fmt.Sprint(schemas["Status"].Value.Enum):                         fmt.Sprint(run.Statuses),
			fmt.Sprint(schemas["Input"].Value.Properties["type"].Value.Enum): fmt.Sprint(input.Types),
		} {
			if got != want {
				t.Errorf("the document has %s, and the code %s", got, want)
			}
		}
	})
}

// A checker holds each answer against the document.
type checker struct {
	t      *testing.T
	chat   *harness.Chat
	router routers.Router
	seen   map[string]bool
}

func (k checker) call(person, call, body string, status int) harness.Reply {
	k.t.Helper()
	reply := k.chat.API(person, call, body).Want(status)
	method, path, _ := strings.Cut(call, " ")
	route, _, err := k.router.FindRoute(httptest.NewRequest(method, "/api/v2"+path, nil))
	if err != nil {
		k.t.Fatalf("%s: %v", call, err)
	}
	response := route.Operation.Responses.Default()
	if status < http.StatusBadRequest {
		response, k.seen[method+" "+route.Path] = route.Operation.Responses.Status(status), true
		if request := route.Operation.RequestBody; request != nil && json.Valid([]byte(body)) {
			k.conforms(request.Value.Content, body)
		}
	}
	k.conforms(response.Value.Content, reply.Body)
	return reply
}

func (k checker) conforms(content openapi3.Content, body string) {
	k.t.Helper()
	var value any
	err := json.Unmarshal([]byte(body), &value)
	if err == nil {
		err = content.Get("application/json").Schema.Value.VisitJSON(value)
	}
	if err != nil {
		k.t.Errorf("%s does not conform: %v", body, err)
	}
}

func TestAnswersConformToTheDocument(t *testing.T) {
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		doc := fetchDocument(t, c)
		for _, schema := range doc.Components.Schemas { // clients should allow for new fields, but this test must not
			schema.Value.AdditionalProperties.Has = new(false)
		}
		router, err := legacy.NewRouter(doc)
		if err != nil {
			t.Fatal(err)
		}
		k := checker{t, c, router, map[string]bool{}}
		k.call("ana", "GET /openapi.json", "", http.StatusOK)
		k.call("ana", "GET /automations?limit=1", "", http.StatusOK)
		k.call("ana", "GET /automations?q=log+in", "", http.StatusOK)
		k.call("ana", "GET /automations/scale", "", http.StatusOK)
		k.call("ana", "POST /files?name=a.txt", "text", http.StatusCreated)

		const scale = `{"automation": "scale", "inputs": {"replicas": 3}}`
		r := k.call("ana", "POST /runs", scale, http.StatusCreated).Run()
		k.call("ana", "POST "+r.ApprovalPath(), `{"decision": "approve"}`, http.StatusForbidden)
		k.call("ben", "POST "+r.ApprovalPath(), `{"decision": "approve", "modifiedInput": {"replicas": 4}}`, http.StatusOK)
		k.call("ana", "POST "+r.Path()+"/pause", "", http.StatusOK)
		k.call("ana", "POST "+r.Path()+"/resume", "", http.StatusOK)
		c.Target.Next(harness.Answer(http.StatusBadRequest, "no"))
		c.Wait(2 * time.Minute)
		k.call("ana", "GET "+r.Path(), "", http.StatusOK).Want(http.StatusOK, `"step":"call"`)
		r = k.call("ana", "POST "+r.Path()+"/retry", "", http.StatusOK).Run()
		k.call("ben", "POST "+r.ApprovalPath(), `{"decision": "approve"}`, http.StatusOK)
		k.call("ana", "GET "+r.Path(), "", http.StatusOK).Want(http.StatusOK, `"report":"Scaled."`)
		c.Target.WantCalls("/scale", "/scale")

		r = k.call("ana", "POST /runs", scale, http.StatusCreated).Run()
		k.call("ben", "POST "+r.ApprovalPath(), `{"decision": "reject", "reason": "Not now"}`, http.StatusOK)
		r = k.call("ana", "POST /runs", scale, http.StatusCreated).Run()
		k.call("ana", "GET /runs", "", http.StatusOK)
		k.call("ana", "POST "+r.Path()+"/stop", "", http.StatusOK)
		k.call("ben", "GET /audit", "", http.StatusOK)

		k.call("ana", "POST "+r.Path()+"/resume", "", http.StatusConflict)
		k.call("ana", "POST /runs", `{"automaton": "scale"}`, http.StatusBadRequest)
		k.call("ana", "GET /backup", "", http.StatusForbidden)
		k.call("ana", "GET /runs/none", "", http.StatusNotFound)
		k.call("nobody", "GET /runs", "", http.StatusUnauthorized)
		if seen := slices.Sorted(maps.Keys(k.seen)); len(seen) != len(rest.Routes()) {
			t.Errorf("only %v were tried, of %v", seen, rest.Routes())
		}
	})
}

func TestAnUploadServesOnlyItsOwner(t *testing.T) {
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		var upload struct{ File string }
		c.API("ana", "POST /files?name=../hosts.csv", "web-1,web-2").Want(http.StatusCreated, `"size":11`).Into(&upload)
		request := fmt.Sprintf(`{"automation": "import", "inputs": {"list": %q}}`, upload.File)
		c.API("dan", "POST /runs", request).Want(http.StatusBadRequest, "needs a file")
		r := c.API("ana", "POST /runs", request).Want(http.StatusCreated).Run()
		c.API("ana", "GET "+r.Path(), "").Want(http.StatusOK, `"content":"web-1,web-2"`)
	})
}

func TestAnUploadHasItsOwnLimit(t *testing.T) {
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		large := strings.Repeat("x", wire.MaxBody+1)
		c.API("ana", "POST /files?name=big", large).Want(http.StatusCreated)
		c.API("ana", "POST /runs", large).Want(http.StatusRequestEntityTooLarge, "1048576 bytes")
		c.API("ana", "POST /files?name=huge", strings.Repeat("x", engine.MaxUpload+1)).Want(http.StatusRequestEntityTooLarge, "33554432 bytes")
		c.API("ana", "POST /files", "x").Want(http.StatusBadRequest, "name is required")
		c.API("ana", "POST /files?name=a", "x", "Content-Type", "multipart/form-data; boundary=b").Want(http.StatusBadRequest, "--data-binary")
		c.API("nobody", "POST /files?name=a", "x").Want(http.StatusUnauthorized)
	})
}

func TestASecretInputIsNeverReturned(t *testing.T) {
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.API("ana", "GET /automations/login", "").Want(http.StatusOK, `"secret":true`)
		started := c.API("ana", "POST /runs", `{"automation": "login", "inputs": {"password": "hunter-two"}}`).
			Want(http.StatusCreated, `"inputs":{"password":"••••••"}`, `"input":{"password":"••••••"}`)
		for _, reply := range []harness.Reply{
			started,
			c.API("ana", "POST /runs", `{"automation": "login", "inputs": {"password": "hunter-two", "user": "ana"}}`).Want(http.StatusBadRequest),
			c.API("ben", "GET /runs", ""),
			c.API("ben", "POST "+started.Run().ApprovalPath(), `{"decision": "approve"}`).Want(http.StatusOK),
			c.API("ana", "GET "+started.Run().Path(), ""),
			c.API("ben", "GET /audit", ""),
		} {
			if strings.Contains(reply.Body, "hunter-two") || strings.Contains(reply.Body, "sealed:") {
				t.Errorf("the secret is in %s", reply.Body)
			}
		}
		c.Target.WantCalls("/login hunter-two")
	})
}
