package connect_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// shop serves testdata/shop.yaml, and answers each call with what it was sent.
func shop(t *testing.T, more string) (*rig, *atomic.Int32) {
	var calls atomic.Int32
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		switch body, _ := io.ReadAll(r.Body); {
		case strings.HasSuffix(r.URL.Path, "/gone"):
			http.Error(w, "no such order", http.StatusNotFound)
		case r.Header.Get("Authorization") == "Bearer access-1":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("X-Trace"), r.Header.Get("X-Shop-Key"),
				r.Header.Get("Authorization"), r.Header.Get("Content-Type"), string(body))), " "))
		}
	})
	return openIn(t, "testdata", nil, fmt.Sprintf("shop: {type: openapi, spec: shop.yaml, url: %s/v1/, %s}", api.URL, more)), &calls
}

func object(t *testing.T, text string) (o data.Object) {
	if err := o.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestArgumentsGoToTheirPlacesEscaped(t *testing.T) {
	r, _ := shop(t, "")
	for _, c := range [][3]string{
		{"orders_get", `{"id": "a/b?c#{id} é", "X-Trace": 7}`, `GET /v1/orders/a%2Fb%3Fc%23%7Bid%7D%20%C3%A9 7`},
		{"get_orders", `{"tag": ["a&b", "c"], "ids": [1, "2"], "filter": {"by": "x=y"}, "since": "2026-03-01"}`,
			`GET /v1/orders?filter%5Bby%5D=x%3Dy&ids=1%2C2&since=2026-03-01&tag=a%26b&tag=c`},
		{"get_orders", `{"tag": "one", "ids": null}`, `GET /v1/orders?tag=one`},
		{"updateOrder", `{"id": "1", "body_id": "2", "total": 5, "parts": [{"total": 1, "note": null, "parts": []}]}`,
			`PUT /v1/orders/1 application/json {"id":2,"parts":[{"note":null,"parts":[],"total":1}],"total":5}`},
		{"pay", `{"amount": 5, "card": {"name": "A&B"}}`, `POST /v1/payments application/x-www-form-urlencoded amount=5&card%5Bname%5D=A%26B`},
		{"setTags", `{"body": ["a"]}`, `PUT /v1/tags application/json ["a"]`},
		{"render", `{"body": "# Hi"}`, `POST /v1/render text/plain # Hi`},
		{"delete_orders_id", `{"id": 5}`, `DELETE /v1/orders/5`},
	} {
		if output := r.must("shop."+c[0], object(t, c[1])); output["body"] != c[2] || output["status"] != http.StatusOK {
			t.Errorf("%s sent\n%s, want\n%s", c[0], output["body"], c[2])
		}
	}
	_, err := r.call("shop.orders_get", data.Object{"id": "gone"})
	wantError(t, err, guardrails.NotFound, "no such order")
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	r, calls := shop(t, "")
	for _, c := range [][3]string{
		{"orders_get", `{"id": ".."}`, "cannot be"},
		{"orders_get", `{"id": ""}`, "cannot be"},
		{"orders_get", `{}`, "id needs a value"},
		{"orders_get", `{"id": "1", "X-Trace": "a\r\nX-Admin: 1"}`, "line break"},
		{"updateOrder", `{"id": "1", "total": 0}`, "total: exclusiveMinimum"},
		{"updateOrder", `{"id": "1", "total": 1, "parts": [{"total": 1, "parts": [{"total": "x"}]}]}`, "parts.0.parts.0.total"},
		{"updateOrder", `{"id": "1", "total": 1, "created": "now"}`, `no argument "created"`},
		{"get_orders", `{"since": "2026-04-01"}`, "2026-03-01"},
	} {
		_, err := r.call("shop."+c[0], object(t, c[1]))
		wantError(t, err, guardrails.Validation, c[2])
	}
	for name, why := range map[string]string{"upload": "multipart", "borrow": "outside the document"} {
		_, err := r.call("shop."+name, nil)
		wantError(t, err, guardrails.Configuration, why)
	}
	if calls.Load() != 0 {
		t.Errorf("%d requests were made", calls.Load())
	}
}

func TestOnlyGetAndHeadAreReads(t *testing.T) {
	r, _ := shop(t, "")
	rated := map[action.Risk][]string{}
	for _, tool := range r.Try(t.Context())[0].Tools {
		rated[tool.Risk] = append(rated[tool.Risk], tool.Name)
	}
	wantJSON(t, rated, `{"destructive":["delete_orders_id","pay","render","setTags","updateOrder"],"read":["get_orders","head_orders","orders_get"]}`)
}

func TestAnAPIGetsItsCredentials(t *testing.T) {
	tokens, issued := issuer(t)
	for auth, want := range map[string]string{
		"{apiKey: k3y0}":                   "GET /v1/orders k3y0",
		"{apiKey: k3y0, apiKeyQuery: key}": "GET /v1/orders?key=k3y0",
		"{token: t0ken}":                   "GET /v1/orders Bearer t0ken",
		fmt.Sprintf(oauth, tokens):         "GET /v1/orders Bearer [token]", // the shop refuses the first one
	} {
		r, _ := shop(t, "auth: "+auth)
		for range 2 {
			if got := r.must("shop.get_orders", nil)["body"]; got != want {
				t.Errorf("%s sent %s", auth, got)
			}
		}
	}
	if issued.Load() != 2 {
		t.Errorf("%d tokens were fetched", issued.Load())
	}
	r, calls := shop(t, fmt.Sprintf("auth: {clientId: bot, clientSecret: wrong, tokenUrl: %q}", tokens))
	_, err := r.call("shop.get_orders", nil)
	if wantError(t, err, guardrails.Configuration, "invalid_client"); calls.Load() != 0 {
		t.Error("the shop was called without a token")
	}
}

func TestADocumentAtAURLNamesItsServerAndGetsCredentialsOnlyFromTheAPIsOrigin(t *testing.T) {
	var fetchedWith atomic.Value
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/docs/api.json" {
			fmt.Fprintf(w, `{"uri": %q}`, r.RequestURI)
			return
		}
		fetchedWith.Store(r.Header.Get("Authorization"))
		fmt.Fprint(w, `{"openapi": "3.1.0", "servers": [{"url": "../{v}", "variables": {"v": {"default": "v2"}}}], "paths": {"/ping": {"get":
			{"parameters": [{"name": "n", "in": "query", "schema": {"type": ["integer", "null"], "exclusiveMinimum": 1}}]}}}}`)
	})
	for more, want := range map[string]string{"": "", "url: " + site.URL + "/v2": "Bearer t0ken"} {
		r := open(t, "api: {type: openapi, spec: %s/docs/api.json, auth: {token: t0ken}, %s}", site.URL, more)
		wantJSON(t, r.must("api.get_ping", data.Object{"n": "2"})["json"], `{"uri":"/v2/ping?n=2"}`)
		_, err := r.call("api.get_ping", data.Object{"n": 1})
		if wantError(t, err, guardrails.Validation, "exclusiveMinimum"); fetchedWith.Load() != want {
			t.Errorf("with %q the document was fetched with %q", more, fetchedWith.Load())
		}
	}
}

func TestAnUnusableDocumentSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		`swagger: "2.0"`: "Swagger 2", "<html>": "openapi: 3.x", "{[": "not valid", "openapi: 3.0.3": "names no server",
		"{openapi: 3.0.3, servers: [{url: 'http://127.0.0.1'}], paths: {/a: {$ref: '#/paths/~1a'}}}": "circle",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/api.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		wantError(t, openIn(t, dir, nil, "api: {type: openapi, spec: api.yaml}").Await(t.Context(), "api"), guardrails.Configuration, want)
	}
}
