package teams

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"hubbub/bot"
)

const (
	jsonType = "application/json; charset=utf-8"
	maxReply = 8 << 20
)

// api calls one of Microsoft's services as the bot.
type api struct {
	client      *http.Client
	credentials clientcredentials.Config
	token       atomic.Pointer[oauth2.Token]
	signingIn   sync.Mutex
}

func newAPI(c Config, client *http.Client, resource string) *api {
	return &api{client: client, credentials: clientcredentials.Config{
		ClientID: c.AppID, ClientSecret: c.AppPassword, TokenURL: c.TokenURL,
		Scopes: []string{resource + "/.default"}, AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// authorization does its own caching, as a TokenSource can neither follow a call's context
// nor drop a token that was turned down.
func (a *api) authorization(ctx context.Context) (string, error) {
	a.signingIn.Lock()
	defer a.signingIn.Unlock()
	token := a.token.Load()
	if !token.Valid() {
		var err error
		if token, err = a.credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, a.client)); err != nil {
			return "", explainSignIn(err)
		}
		a.token.Store(token)
	}
	return "Bearer " + token.AccessToken, nil
}

var signInMends = map[string]string{
	"AADSTS700016":  "teams.appId is not an app of this tenant: compare appId and tenantId with the app registration's Overview",
	"AADSTS7000215": "teams.appPassword is wrong: use the client secret's Value, not its Secret ID",
	"AADSTS7000222": "teams.appPassword has expired: make a new client secret",
	"AADSTS7000229": "the app has no service principal in teams.tenantId: create one from the app registration's Overview",
	"AADSTS90002":   "teams.tenantId is not a tenant: copy the Directory (tenant) ID from the app registration's Overview",
}

// explainSignIn never returns a *bot.Refused: messages should wait while a secret is renewed.
func explainSignIn(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if code, _, _ := strings.Cut(refusal.ErrorDescription, ":"); signInMends[code] != "" {
			return fmt.Errorf("%s (%s)", signInMends[code], code)
		}
	}
	return fmt.Errorf("cannot sign in to Microsoft Entra: %w", err)
}

func (a *api) call(ctx context.Context, method, url string, body, reply any) error {
	authorization, err := a.authorization(ctx)
	if err != nil {
		return err
	}
	err = exchange(ctx, a.client, method, url, authorization, body, reply)
	if f := failureOf(err); f.status == http.StatusUnauthorized || f.Code == graphDenied {
		a.token.Store(nil) // permissions are written into a token, so only a new one shows a new grant
	}
	return err
}

// exchange sends and receives JSON. Body and reply may be nil.
func exchange(ctx context.Context, client *http.Client, method, url, authorization string, body, reply any) error {
	var payload bytes.Buffer
	if body != nil {
		if err := encode(&payload, body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, url, &payload)
	if err != nil {
		return err
	}
	if body != nil {
		req.Header.Set("Content-Type", jsonType)
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	data, err := do(client, req, maxReply)
	if err != nil || reply == nil || len(data) == 0 && method == http.MethodPost { // a 202 has no body, and is no reason to send again
		return err
	}
	return json.Unmarshal(data, reply)
}

// encode leaves <, > and & alone, as their escapes would take six times the room.
func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

var errTooLong = errors.New("the reply is too long")

// do returns the body of a reply, a *bot.RateLimited or a *failure.
func do(client *http.Client, req *http.Request, limit int) ([]byte, error) {
	resp, err := client.Do(req)
	if err != nil {
		// The wrapper spells out the URL, and a file's URL is its password.
		return nil, fmt.Errorf("%s: %w", req.URL.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	switch {
	case resp.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		return nil, &bot.RateLimited{Until: time.Now().Add(time.Duration(min(max(seconds, 1), 3600)) * time.Second)}
	case resp.StatusCode/100 != 2:
		return nil, readFailure(resp.StatusCode, data)
	case len(data) > limit:
		return nil, errTooLong
	}
	return data, err
}

// failure is an error reply. The Connector and Graph give it the same shape.
type failure struct {
	status        int
	Code, Message string
}

// readFailure also reads the shape that a blocked write has, whose message is JSON again.
// A gateway's error is not JSON, and its status says enough.
func readFailure(status int, body []byte) *failure {
	var reply struct {
		Error   failure
		Message string
	}
	var inner struct{ SubCode, Details string }
	_ = json.Unmarshal(body, &reply)
	_ = json.Unmarshal([]byte(reply.Message), &inner)
	return &failure{status, cmp.Or(reply.Error.Code, inner.SubCode), cmp.Or(reply.Error.Message, inner.Details, reply.Message)}
}

func (f *failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("status %d %s %.200s", f.status, f.Code, f.Message))
}

// failureOf returns the zero value for any other error.
func failureOf(err error) failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return *f
	}
	return failure{}
}

// unknownID holds for an id that names nothing, or could not.
func (f failure) unknownID() bool {
	return f.status == http.StatusNotFound || f.status == http.StatusBadRequest
}

const (
	notInRoster   = "BotNotInConversationRoster"
	blockedByUser = "ConversationBlockedByUser"
)

var refusals = map[string]string{
	notInRoster:                   "I am not in that Teams conversation. Add the app to its team or chat.",
	blockedByUser:                 "I am blocked in that Teams conversation. Unblock the app there.",
	"MessageWritesBlocked":        "That person has blocked or removed the Teams app. They need to add it again.",
	"ForbiddenOperationException": "That person does not have the Teams app. They can add it, or an admin can install it for everyone.",
	"BotDisabledByAdmin":          "The app is blocked in this tenant. Allow it in the Teams admin center.",
	"ConversationNotFound":        "Teams knows no such conversation. Check its id, and that the app is added there.",
	"MessageSizeTooBig":           "The message is too large for Teams.",
}

// refused turns a failure that will not pass into a *bot.Refused.
func refused(err error) error {
	f := failureOf(err)
	switch f.status {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusGone, http.StatusRequestEntityTooLarge:
		return &bot.Refused{Reason: cmp.Or(refusals[f.Code], "Teams refused: "+f.Error())}
	}
	return err
}
