package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

const (
	maxActivity = 1 << 20
	// lookUpTime is what a message may spend on look-ups before it is acknowledged.
	lookUpTime = 3 * time.Second
)

type handler struct {
	*Adapter
	sink       bot.Sink
	complaints rate.Sometimes // anyone can cause one
}

// Handler serves POST /teams/messages, the bot's messaging endpoint.
func (a *Adapter) Handler(sink bot.Sink) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /teams/messages", &handler{Adapter: a, sink: sink, complaints: rate.Sometimes{First: 5, Interval: time.Minute}})
	return mux
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	act, status, err := h.admit(w, r)
	if err != nil {
		h.complaints.Do(func() { slog.Warn("refused a request to /teams/messages", "reason", err) })
		http.Error(w, http.StatusText(status), status)
		return
	}
	answer, err := h.handle(r.Context(), act)
	if err != nil {
		slog.Error("could not handle a Teams activity", "type", act.Type, "error", err)
		http.Error(w, "Try again.", http.StatusServiceUnavailable)
	} else if answer != nil {
		w.Header().Set("Content-Type", jsonType)
		_ = encode(w, answer) // Teams asks again if this is lost
	}
}

// admit is the only way to an activity.
func (h *handler) admit(w http.ResponseWriter, r *http.Request) (act *activity, status int, err error) {
	grant, err := h.verifier.verify(r.Context(), r.Header.Get("Authorization"))
	if errors.Is(err, errNoKeys) {
		return nil, http.StatusServiceUnavailable, err
	} else if err != nil {
		return nil, http.StatusUnauthorized, err
	}
	act = new(activity)
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxActivity)).Decode(act); err != nil {
		return nil, http.StatusBadRequest, err
	}
	return act, http.StatusForbidden, grant.covers(act, h.config.TenantID)
}

// handle returns the body of the HTTP response, if it needs one.
func (h *handler) handle(ctx context.Context, act *activity) (any, error) {
	if act.Conversation.ID == "" {
		return nil, nil
	}
	here, err := h.learn(ctx, act)
	switch {
	case err != nil && act.Type != "invoke" && !act.pressed(): // a clicker is better told what came of the click
		return nil, err
	case act.written() && here.Kind == groupChat && !act.addressed():
		// A chat has no threads, so nothing else tells a word to the bot from talk among its people.
	case act.written():
		return nil, h.accept(ctx, act, here)
	case act.pressed():
		return nil, h.answerByMessage(ctx, act)
	case act.Type == "invoke" && act.Name == "adaptiveCard/action":
		return h.answerOnCard(ctx, act), nil
	case act.Type == "invoke" && (act.Name == openDialog || act.Name == submitDialog):
		return h.answerInDialog(ctx, act), nil
	case act.Type == "invoke" && act.Name == "fileConsent/invoke":
		h.settleConsent(ctx, act)
	}
	return nil, nil
}

func (h *handler) accept(ctx context.Context, act *activity, here place) error {
	lookUp, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	thread := act.thread()
	shared, err := h.shared(lookUp, thread.place(), here, here.Kind == groupChat && !here.Surveyed)
	m := conversation.Message{
		ID:  prefix + act.identity(),
		Key: h.key(thread), Channel: prefix + thread.place(), From: prefix + act.sender(),
		Text: act.typed(h.mentioned(lookUp, act)), Files: act.files(),
		Addressed: act.addressed(), Shared: shared || err != nil, SentAt: act.Timestamp,
	}
	_, err = h.sink.Accept(ctx, m) // only a slash command is answered with a card, and Teams has none
	return err
}

// mentioned returns a function that gives a mentioned person's object id, or "".
func (h *handler) mentioned(ctx context.Context, act *activity) func(account) string {
	return func(who account) string {
		id, _ := h.objectIDs.Get(who.ID)
		if id = cmp.Or(who.ObjectID, id); id != "" || !h.concernsUs(ctx, act) {
			return id
		}
		found, err := h.memberOf(ctx, act.thread().place(), who.ID)
		if err == nil {
			h.objectIDs.Add(who.ID, found.id())
		}
		return found.id()
	}
}

// concernsUs spares the look-ups for chatter that the inbox will drop.
func (h *handler) concernsUs(ctx context.Context, act *activity) bool {
	if act.addressed() {
		return true
	}
	known, _ := h.key(act.thread()).Known(store.Begin(ctx, h.store))
	return known
}
