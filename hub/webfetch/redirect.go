package webfetch

import (
	"context"
	"net"
	"net/http/httptrace"
	"net/url"
	"strings"

	"code.dny.dev/ssrf"

	"hubbub/guardrails"
	"hubbub/hub/action"
)

var publicOnly = ssrf.New(ssrf.WithAnyPort())

// guardRedirects covers a request that starts at a listed host, which the `http`
// action trusts wherever it leads. A connection to a private address that is not
// listed is closed before anything is sent, and refuse is told why.
func guardRedirects(ctx context.Context, allowHosts []string, refuse func(error)) context.Context {
	listed := func(address string) bool { return action.HostAllowed(allowHosts, &url.URL{Host: address}) }
	var hops []string
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(address string) { hops = append(hops, address) },
		GotConn: func(got httptrace.GotConnInfo) {
			if len(hops) < 2 || !listed(hops[0]) || listed(hops[len(hops)-1]) || isPublic(got.Conn.RemoteAddr()) {
				return
			}
			refuse(guardrails.Errorf(guardrails.Forbidden,
				"%s redirects to %s, a private address. To permit that, list it in the step's allowHosts.", hops[0], hops[len(hops)-1]))
			got.Conn.Close()
		},
	})
}

func isPublic(address net.Addr) bool {
	network := "tcp4"
	if strings.HasPrefix(address.String(), "[") {
		network = "tcp6"
	}
	return publicOnly.Safe(network, address.String(), nil) == nil
}
