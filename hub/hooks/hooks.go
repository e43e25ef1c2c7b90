// Package hooks starts automations from POST /hooks/{id}.
package hooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/run"
	"hubbub/hub/schedule"
	"hubbub/hub/spec"
	"hubbub/hub/wire"
	"hubbub/store"
)

const (
	maxBody         = 1 << 20
	signatureHeader = "X-Hub-Signature-256"
)

type handler struct {
	hub      *hub.Hub
	triggers *schedule.Scheduler
}

// Handler serves a route whose {id} is an automation's.
func Handler(h *hub.Hub) http.Handler {
	return http.MaxBytesHandler(handler{h, schedule.New(h)}, maxBody)
}

// accepted tells the sender no more than that: the secret lets it start runs, not read them.
type accepted struct {
	ID         string     `json:"id"`
	Automation string     `json:"automation"`
	Status     run.Status `json:"status"`
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, invalid("A webhook takes only POST."))
		return
	}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, invalid("The body is over the limit of %d bytes.", maxBody))
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, invalid("The body did not arrive whole. Send it again."))
		return
	}
	a := h.authenticate(r, body)
	if a == nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, guardrails.Errorf(guardrails.Forbidden,
			"No webhook has this id and secret. Send Authorization: Bearer SECRET, or sign the body in %s.", signatureHeader))
		return
	}
	started, err := h.start(r, body, a)
	if err == nil {
		wire.Write(w, http.StatusAccepted, accepted{started.ID, started.Automation, started.Status})
	} else {
		failure := wire.NewFailure(h.hub.Masker, r.Pattern, err)
		wire.Write(w, failure.Status(), failure)
	}
}

// authenticate returns the automation if the sender knows its secret. It does
// the same work for an unknown id, and compares only digests.
func (h handler) authenticate(r *http.Request, body []byte) *spec.Automation {
	var secret string
	a := h.hub.Catalog.Get(r.PathValue("id"))
	if a != nil && a.Webhook != nil {
		secret = h.hub.Secrets[a.Webhook.Secret]
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(strings.TrimSpace(secret)))
	bears := hmac.Equal(given[:], wanted[:]) && strings.EqualFold(scheme, "Bearer")

	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	signature, err := hex.DecodeString(strings.TrimPrefix(r.Header.Get(signatureHeader), "sha256="))
	if signs := hmac.Equal(signature, mac.Sum(nil)) && err == nil; secret == "" || !bears && !signs {
		return nil
	}
	return a
}

// start returns once the run is on disk.
func (h handler) start(r *http.Request, body []byte, a *spec.Automation) (started *run.Run, err error) {
	request, err := runRequest(r, body, a)
	if err != nil {
		return nil, h.refuse(r, a, err)
	}
	err = store.Update(r.Context(), h.hub.Store, func(tx *store.Tx) (err error) {
		if request.By, err = h.triggers.WebhookActor(tx, a); err != nil {
			return h.refuse(r, a, err)
		}
		started, err = h.hub.Start(tx, request)
		return err
	})
	return started, err
}

// refuse audits what never reached the engine.
func (h handler) refuse(r *http.Request, a *spec.Automation, err error) error {
	return h.hub.Audit.Refusal(r.Context(), audit.Entry{Where: schedule.Webhook, Automation: a.ID}, err)
}

func invalid(format string, args ...any) *guardrails.Error {
	return guardrails.Errorf(guardrails.Validation, format, args...)
}

func refuse(w http.ResponseWriter, status int, failure *guardrails.Error) {
	wire.Write(w, status, wire.Failure{Error: *failure})
}
