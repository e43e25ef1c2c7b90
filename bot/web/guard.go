package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var protectiveHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

// localOnly keeps out other machines, and other sites in this machine's browser.
func localOnly(next http.Handler) http.Handler {
	writes := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range protectiveHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case remote(r.RemoteAddr):
			fail(w, http.StatusForbidden, "The demo answers only the machine that it runs on.")
		case !loopbackHost(r.Host): // any other name could be rebound to this machine by its owner
			fail(w, http.StatusForbidden, "Open the demo as localhost or 127.0.0.1.")
		case fromAnotherSite(r) || writes.Check(r) != nil:
			fail(w, http.StatusForbidden, "The demo refuses requests from other sites. Type its address into the address bar.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// remote is false for a peer with no IP address, as on a Unix socket or in memory.
// A TCP peer always has one.
func remote(peer string) bool {
	address, err := netip.ParseAddrPort(peer)
	return err == nil && !address.Addr().IsLoopback()
}

func loopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

// fromAnotherSite also covers reads, which CrossOriginProtection lets through.
// Another port of localhost is "same-site", and is not ours.
func fromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return site != "" && site != "none" && site != "same-origin"
}
