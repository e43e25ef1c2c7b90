// Package console serves the hub as web pages under /console/. It reads through
// the hub's views and acts through the engine, so it has no rules of its own.
package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/wire"
	"hubbub/store"
)

// Root is the path that all of the console is under.
const Root = "/console/"

const (
	maxForm  = 1 << 20
	pageSize = 50
)

// Console is the web console.
type Console struct {
	hub *hub.Hub
	// origin is where people reach hubbub, such as https://hubbub.example.com.
	origin string
}

// New returns the console of a hub that people reach at origin.
func New(h *hub.Hub, origin string) *Console {
	return &Console{hub: h, origin: strings.TrimRight(origin, "/")}
}

// A visit is one request. Its caller is empty until they have been recognised.
type visit struct {
	*Console
	w   http.ResponseWriter
	r   *http.Request
	who engine.Caller
}

type handler func(*visit) error

var protectiveHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// Handler serves everything under Root.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]handler{
		"GET /console/signin/{link}":                   (*visit).showLink,
		"POST /console/signin/{link}":                  withForm((*visit).signInByLink),
		"POST /console/signin":                         withForm((*visit).signInByToken),
		"POST /console/signout":                        (*visit).signOut,
		"GET /console/{$}":                             signedIn((*visit).showCatalog),
		"GET /console/automations/{id}":                signedIn((*visit).showAutomation),
		"POST /console/automations/{id}":               signedIn((*visit).startRun),
		"GET /console/runs":                            signedIn((*visit).showRuns),
		"GET /console/runs/{id}":                       signedIn((*visit).showRun),
		"GET /console/runs/{id}/log":                   signedIn((*visit).downloadLog),
		"GET /console/runs/{id}/files/{post}/{file}":   signedIn((*visit).downloadFile),
		"POST /console/runs/{id}":                      signedIn(withForm((*visit).controlRun)),
		"GET /console/approvals":                       signedIn((*visit).showApprovals),
		"POST /console/runs/{id}/approvals/{approval}": signedIn(withForm((*visit).decide)),
		"GET /console/runs/{id}/edit/{approval}":       signedIn((*visit).showEditor),
		"POST /console/runs/{id}/edit/{approval}":      signedIn(withForm((*visit).submitEdit)),
		"GET /console/schedules":                       signedIn((*visit).showSchedules),
		"POST /console/schedules":                      signedIn(withForm((*visit).changeSchedule)),
		"GET /console/audit":                           signedIn((*visit).showAudit),
		"GET /console/audit.csv":                       signedIn((*visit).exportCSV),
		"GET /console/audit.jsonl":                     signedIn((*visit).exportJSONLines),
		Root:                                           signedIn((*visit).notFound),
	} {
		mux.Handle(pattern, c.serve(serve))
	}
	mux.Handle("GET /console/static/{file}", http.StripPrefix(Root, http.FileServerFS(static)))

	writes := http.NewCrossOriginProtection()
	writes.SetDenyHandler(c.serve(func(*visit) error {
		return guardrails.Errorf(guardrails.Forbidden, "That form came from another site, so nothing was done.")
	}))
	protected := writes.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range protectiveHeaders {
			w.Header().Set(name, value)
		}
		protected.ServeHTTP(w, r)
	})
}

func (c *Console) serve(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Console: c, w: w, r: r}
		if err := serve(v); err != nil {
			status, message := v.explain(err)
			if err := v.render(status, "problem", http.StatusText(status), message); err != nil {
				http.Error(w, message, status)
			}
		}
	})
}

func withForm(serve handler) handler {
	return func(v *visit) error {
		if err := v.readForm(maxForm); err != nil {
			return err
		}
		return serve(v)
	}
}

// readForm keeps all of a form in memory, so no upload is left in a temporary file.
func (v *visit) readForm(limit int64) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	err := cmp.Or(v.r.ParseForm(), v.r.ParseMultipartForm(limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return invalid("That is more than a form can hold. The limits are %d MiB of files and %d MiB of text.", engine.MaxUpload>>20, maxForm>>20)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return invalid("The form arrived damaged. Go back and send it again.")
	}
	return nil
}

// explain puts an error into words for the visitor. One that is no verdict goes to the log.
func (v *visit) explain(err error) (status int, message string) {
	failure := wire.NewFailure(v.hub.Masker, v.r.Pattern, err)
	return failure.Status(), failure.Error.Message
}

func invalid(format string, args ...any) error {
	return guardrails.Errorf(guardrails.Validation, format, args...)
}

func (v *visit) notFound() error {
	return guardrails.Errorf(guardrails.NotFound, "There is no such page.")
}

func (v *visit) mask(text string) string { return v.hub.Masker.Text(text) }

func (v *visit) reads() *store.Tx { return store.Begin(v.r.Context(), v.hub.Store) }

func (v *visit) clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(v.hub.ZoneOf(v.who.Person)).Format("2 Jan 2006 15:04:05 MST")
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

// change commits what act does, and leads on to the run's page.
func (v *visit) change(act func(*store.Tx) (*run.Run, error)) error {
	var changed *run.Run
	err := store.Update(v.r.Context(), v.hub.Store, func(tx *store.Tx) (err error) {
		changed, err = act(tx)
		return err
	})
	if err == nil {
		v.redirect(Root + "runs/" + changed.ID)
	}
	return err
}
