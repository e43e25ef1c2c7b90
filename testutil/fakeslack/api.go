package fakeslack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

type method struct {
	serve func(s *Slack, args object) (object, error)
	scope string // * stands for the conversation's kind: channels, groups or im
	tier  tier
}

var methods = map[string]method{
	"auth.test":                    {(*Slack).authTest, "", perMinute(100)},
	"apps.connections.open":        {(*Slack).openConnection, "", tier{5, 5 * time.Minute}},
	"chat.postMessage":             {(*Slack).postMessage, "chat:write", perMinute(300)},
	"chat.update":                  {(*Slack).updateMessage, "chat:write", perMinute(50)},
	"chat.postEphemeral":           {(*Slack).postEphemeral, "chat:write", perMinute(100)},
	"views.open":                   {(*Slack).openView, "", perMinute(100)},
	"views.update":                 {(*Slack).updateView, "", perMinute(100)},
	"views.publish":                {(*Slack).publishView, "", perMinute(100)},
	"users.info":                   {(*Slack).userInfo, "users:read", perMinute(100)},
	"users.lookupByEmail":          {(*Slack).userByEmail, "users:read.email", perMinute(50)},
	"users.conversations":          {(*Slack).joinedChannels, "channels:read", perMinute(50)},
	"usergroups.list":              {(*Slack).listGroups, "usergroups:read", perMinute(20)},
	"usergroups.users.list":        {(*Slack).groupMembers, "usergroups:read", perMinute(20)},
	"conversations.open":           {(*Slack).openConversation, "im:write", perMinute(50)},
	"conversations.info":           {(*Slack).conversationInfo, "*:read", perMinute(50)},
	"conversations.members":        {(*Slack).conversationMembers, "*:read", perMinute(100)},
	"conversations.replies":        {(*Slack).replies, "*:history", perMinute(50)},
	"conversations.history":        {(*Slack).history, "*:history", perMinute(50)},
	"files.getUploadURLExternal":   {(*Slack).startUpload, "files:write", perMinute(100)},
	"files.completeUploadExternal": {(*Slack).completeUpload, "files:write", perMinute(100)},
	"files.info":                   {(*Slack).fileInfo, "files:read", perMinute(100)},
}

// refusal is an error code for something that a correct bot may run into.
type refusal string

func (r refusal) Error() string { return string(r) }

// mistake is an error code for a call that no correct bot makes.
type mistake struct{ code, detail string }

func (m mistake) Error() string { return m.code }

func malformed(code, format string, args ...any) error {
	return mistake{code, fmt.Sprintf(format, args...)}
}

// GrantScopes limits the bot token to these scopes. Until it is called the token has them all.
func (s *Slack) GrantScopes(scopes ...string) {
	s.locked(func() { s.scopes = append([]string{}, scopes...) })
}

func (s *Slack) granted(scope string) bool {
	return scope == "" || s.scopes == nil || slices.Contains(s.scopes, scope)
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	var delay time.Duration
	s.locked(func() {
		delay = s.trafficOf(name).delay
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
	})
	time.Sleep(delay)
	s.answer(w, r, name, func(args object) (object, error) {
		m, ok := methods[name]
		if !ok {
			return nil, malformed("unknown_method", "the fake has no such method")
		}
		if err := checkToken(name, cmp.Or(bearer(r), r.PostFormValue("token"))); err != nil {
			return nil, err
		}
		kind := map[string]string{"channel": "channels", "group": "groups", "im": "im"}[s.channels[str(args, "channel")].kind()]
		if scope := strings.Replace(m.scope, "*", kind, 1); !s.granted(scope) {
			return nil, malformed("missing_scope", "needs %s", scope)
		}
		return m.serve(s, args)
	})
}

// answer runs one call through the faults set up for its name and writes the outcome.
func (s *Slack) answer(w http.ResponseWriter, r *http.Request, name string, serve func(args object) (object, error)) {
	args, err := arguments(r)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return // the bot died mid-request
	}
	var result object
	s.locked(func() {
		if err == nil {
			result, err = s.withFaults(name, args, serve)
		}
		s.noteMistake(name, err)
	})
	switch err := err.(type) { //nolint:errorlint // never wrapped
	case nil:
		writeJSON(w, http.StatusOK, with(result, object{"ok": true}))
	case httpStatus:
		http.Error(w, err.Error(), int(err))
	case retryAfter:
		w.Header().Set("Retry-After", strconv.Itoa(int(err)))
		writeJSON(w, http.StatusTooManyRequests, object{"ok": false, "error": err.Error()})
	default:
		status := http.StatusOK
		if name == ResponseURL {
			status = http.StatusNotFound
		}
		writeJSON(w, status, object{"ok": false, "error": err.Error()})
	}
}

func (s *Slack) noteMistake(where string, err error) {
	if m, ok := errors.AsType[mistake](err); ok {
		s.violate("%s: %s: %s", where, m.code, m.detail)
	}
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body))
}

func bearer(r *http.Request) string {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return token
}

func checkToken(method, token string) error {
	switch {
	case token == "":
		return refusal("not_authed")
	case token != BotToken && token != AppToken:
		return refusal("invalid_auth")
	case (token == AppToken) != (method == "apps.connections.open"):
		return malformed("not_allowed_token_type", "the app token opens sockets; the bot token does the rest")
	}
	return nil
}

// arguments reads a JSON or form body into one shape.
func arguments(r *http.Request) (object, error) {
	args := object{}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, io.ErrUnexpectedEOF
		}
		if len(body) > 0 && json.Unmarshal(body, &args) != nil {
			return nil, malformed("invalid_json", "%.80q", body)
		}
		return args, nil
	}
	if err := r.ParseForm(); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	} else if err != nil {
		return nil, malformed("invalid_form_data", "%v", err)
	}
	for key := range r.Form {
		value := r.Form.Get(key)
		if value == "" || !slices.Contains([]string{"blocks", "attachments", "metadata", "view", "files"}, key) {
			args[key] = value
			continue
		}
		var decoded any
		if err := json.Unmarshal([]byte(value), &decoded); err != nil {
			return nil, malformed("invalid_arguments", "%s is not JSON: %v", key, err)
		}
		args[key] = decoded
	}
	return with(nil, args), nil
}

func flag(args object, key string) bool {
	return args[key] == true || args[key] == "true" || args[key] == "1"
}

// number reads a whole number in either encoding, or 0.
func number(args object, key string) int {
	if f, ok := args[key].(float64); ok {
		return int(f)
	}
	n, _ := strconv.Atoi(str(args, key))
	return n
}

// page cuts out the items that the cursor and limit ask for. Pages may be shorter than the limit.
// Cursors count from the oldest item, so they survive new arrivals in either direction.
func page[T any](items []T, args object, newestFirst bool) (cut []T, paging object, err error) {
	limit := min(cmp.Or(max(number(args, "limit"), 0), 100), 200)
	at := 0
	if newestFirst {
		at = len(items)
	}
	if cursor := str(args, "cursor"); cursor != "" {
		if _, err := fmt.Sscanf(cursor, "at:%d", &at); err != nil || at < 0 || at > len(items) {
			return nil, nil, malformed("invalid_cursor", "%q", cursor)
		}
	}
	next := min(at+limit, len(items))
	if newestFirst {
		next = max(at-limit, 0)
	}
	cut = append([]T{}, items[min(at, next):max(at, next)]...)
	if newestFirst {
		slices.Reverse(cut)
	}
	cursor := ""
	if 0 < next && next < len(items) {
		cursor = fmt.Sprintf("at:%d", next)
	}
	return cut, object{"has_more": cursor != "", "response_metadata": object{"next_cursor": cursor}}, nil
}
