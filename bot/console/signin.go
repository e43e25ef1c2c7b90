package console

import (
	"errors"
	"net/http"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/store"
)

const (
	cookieName                = "hubbub_session"
	signedInEvent audit.Event = "signed_in"
)

var errSpentLink = errors.New("That link has expired or was already used. Ask for a new one.")

type signInPage struct{ Problem, Next string }

func caller(who guardrails.Person) engine.Caller { return engine.Caller{Person: who, Where: "console"} }

// signedIn lets only the holder of a session through, and asks anyone else to sign in.
func signedIn(serve handler) handler {
	return func(v *visit) error {
		who, valid, err := v.holder(v.reads(), sessions, v.session())
		switch {
		case err != nil:
			return err
		case valid:
			v.who = caller(who)
			return serve(v)
		case v.r.Method == http.MethodPost:
			return v.askToSignIn(signInPage{Problem: "You are signed out, so nothing was done."})
		}
		return v.askToSignIn(signInPage{Next: v.r.URL.RequestURI()})
	}
}

func (v *visit) askToSignIn(page signInPage) error {
	return v.render(http.StatusUnauthorized, "signin", "Sign in", page)
}

// showLink only offers a button, because chat platforms and mail scanners fetch links.
func (v *visit) showLink() error {
	who, valid, err := v.holder(v.reads(), links, v.r.PathValue("link"))
	if err != nil {
		return err
	}
	if !valid {
		return v.askToSignIn(signInPage{Problem: errSpentLink.Error()})
	}
	return v.render(http.StatusOK, "link", "Sign in", who.Name)
}

func (v *visit) signInByLink() error {
	err := v.beginSession(func(tx *store.Tx) (guardrails.Person, error) {
		who, valid, err := v.holder(tx, links, v.r.PathValue("link"))
		if err == nil && !valid {
			err = errSpentLink
		}
		tx.Delete(links.key(v.r.PathValue("link")))
		return who, err
	})
	if errors.Is(err, errSpentLink) {
		return v.askToSignIn(signInPage{Problem: err.Error()})
	}
	return err
}

func (v *visit) signInByToken() error {
	who, known := v.hub.People.ByToken(strings.TrimSpace(v.r.PostFormValue("token")))
	if !known {
		return v.askToSignIn(signInPage{Problem: "That is not the API token of anyone in the config.", Next: v.r.PostFormValue("next")})
	}
	return v.beginSession(func(*store.Tx) (guardrails.Person, error) { return who, nil })
}

// beginSession replaces the browser's session with one for whoever admit names.
func (v *visit) beginSession(admit func(*store.Tx) (guardrails.Person, error)) error {
	var secret string
	err := store.Update(v.r.Context(), v.hub.Store, func(tx *store.Tx) error {
		who, err := admit(tx)
		if err != nil {
			return err
		}
		secret = v.issue(tx, sessions, who)
		v.hub.Audit.Add(tx, caller(who).Sign(audit.Entry{Event: signedInEvent}))
		return v.endSession(tx)
	})
	if err != nil {
		return err
	}
	v.setCookie(secret, int(sessions.life.Seconds()))
	next := v.r.PostFormValue("next")
	if !strings.HasPrefix(next, Root) || strings.Contains(next, "..") {
		next = Root
	}
	v.redirect(next)
	return nil
}

func (v *visit) endSession(tx *store.Tx) error {
	found, err := tx.Get(sessions.key(v.session()), new(pass))
	if found {
		tx.Delete(sessions.key(v.session()))
	}
	return err
}

func (v *visit) signOut() error {
	if err := store.Update(v.r.Context(), v.hub.Store, v.endSession); err != nil {
		return err
	}
	v.setCookie("", -1)
	v.redirect(Root)
	return nil
}

func (v *visit) session() string {
	if cookie, err := v.r.Cookie(cookieName); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie chooses Lax over Strict so that a link from chat opens signed in. No GET changes anything.
func (v *visit) setCookie(value string, seconds int) {
	https := strings.HasPrefix(strings.ToLower(v.origin), "https:") || strings.HasPrefix(v.r.Header.Get("Origin"), "https:")
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: Root, MaxAge: seconds, HttpOnly: true, Secure: https, SameSite: http.SameSiteLaxMode,
	})
}
