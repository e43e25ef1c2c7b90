package memnet_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"hubbub/testutil/memnet"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHTTPConnectionIsKeptAliveWhileTimePasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New()
		network.Serve(t, "echo.test:80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, r.Host)
		}))
		client := network.Client()
		for _, wantReused := range []bool{false, true} {
			var reused bool
			trace := &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) { reused = c.Reused }}
			req, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), http.MethodGet, "http://echo.test/", nil)
			must(t, err)
			resp, err := client.Do(req)
			must(t, err)
			body, err := io.ReadAll(resp.Body)
			must(t, errors.Join(err, resp.Body.Close()))
			if string(body) != "echo.test" || reused != wantReused {
				t.Errorf("got %q, reused %v; want reused %v", body, reused, wantReused)
			}
			time.Sleep(24 * time.Hour)
		}
	})
}

func TestWebsocketLeftOpenEndsWithTheTest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New()
		network.Serve(t, "echo.test:80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
			for err == nil {
				var word string
				if err = ws.ReadJSON(&word); err == nil {
					err = ws.WriteJSON(word)
				}
			}
		}))
		ws, resp, err := (&websocket.Dialer{NetDialContext: network.DialContext}).Dial("ws://echo.test/", nil)
		must(t, err)
		defer resp.Body.Close()
		var word string
		must(t, errors.Join(ws.WriteJSON("hello"), ws.ReadJSON(&word)))
		if word != "hello" {
			t.Errorf("echo = %q", word)
		}
		must(t, ws.SetReadDeadline(time.Now().Add(time.Hour)))
		var timeout net.Error
		if err := ws.ReadJSON(&word); !errors.As(err, &timeout) || !timeout.Timeout() {
			t.Errorf("read past the deadline: %v", err)
		}
	})
}

func TestAddressIsFreeAfterClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New()
		must(t, network.Listen("db.test:1").Close())
		_, err := network.DialContext(t.Context(), "tcp", "db.test:1")
		if op, ok := errors.AsType[*net.OpError](err); !ok || op.Op != "dial" {
			t.Fatalf("dialing a closed address: %v", err)
		}

		l := network.Listen("db.test:1")
		client, err := network.DialContext(t.Context(), "tcp", "db.test:1")
		must(t, err)
		must(t, client.SetReadDeadline(time.Now().Add(time.Minute)))
		if _, err := client.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("read past the deadline: %v", err)
		}
		_, err = io.WriteString(client, "last words")
		must(t, errors.Join(err, client.Close()))
		server, err := l.Accept()
		must(t, err)
		if got, err := io.ReadAll(server); string(got) != "last words" || err != nil {
			t.Errorf("read after the peer closed: %q, %v", got, err)
		}
	})
}
