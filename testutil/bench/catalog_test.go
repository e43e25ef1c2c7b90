package bench_test

import (
	"fmt"
	"strings"
	"testing"
)

var (
	verbs   = strings.Fields("restart drain inspect rotate resize archive list compare pause verify")
	things  = strings.Fields("queue cache database certificate bucket cluster gateway index volume pipeline")
	systems = strings.Fields("billing search checkout identity shipping reports mobile partner ledger media")
	regions = strings.Fields("oslo lima cairo tokyo dublin sydney denver mumbai seoul madrid")
)

// fillCatalog adds one-step automations that share their words, as a real catalog's do.
func (h *bot) fillCatalog(b *testing.B, size int) {
	for n := range size - 1 { // restart-web is there
		name := fmt.Sprint(verbs[n%10], " ", systems[n/100%10], " ", things[n/10%10], " ", regions[n/1000%10])
		h.add(b, strings.ReplaceAll(name, " ", "-"), fmt.Sprintf(`
name: %[1]s
description: Lets whoever is on call %[1]s without a ticket.
owner: ben
risk: read
inputs: [{name: reason, description: Why it is needed, default: routine}]
steps: [{id: call, action: http, with: {url: "TARGET/%[2]d?reason={{ inputs.reason }}"}}]
report: Done.
`, name, n))
	}
}

// BenchmarkCatalog makes one call at a time, on bbolt. A catalog is held in memory on either store.
func BenchmarkCatalog(b *testing.B) {
	const id = "inspect-billing-queue-oslo"
	for _, size := range []int{10, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			h := newBot(b)
			h.fillCatalog(b, size)
			b.Run("start", h.measureStart)
			h.start(b)
			h.signIn(b, "ana")
			b.Run("rest-search", h.measureGet("ana", "/api/v2/automations?limit=5&q=inspect+the+billing+queue+in+oslo", id, 1))
			b.Run("mcp-run", func(b *testing.B) {
				defer h.meter(b)()
				for b.Loop() {
					r, err := h.mcp(b.Context(), "run_automation", `{"automation": "`+id+`"}`)
					if must(b, err); r.Status != "completed" {
						b.Fatal("the run is", r.Status)
					}
				}
			})
			b.Run("cli-run", func(b *testing.B) {
				defer h.meter(b)()
				for b.Loop() {
					_, err := h.command(b.Context(), "ana", "run", id)
					must(b, err)
				}
			})
			for range pageSize { // whichever of the above were run
				_, err := h.rest(b.Context(), "ana", "POST /runs", restartRequest)
				must(b, err)
			}
			b.Run("console-catalog", h.measureGet("ana", "/console/", "/console/automations/", min(size, pageSize)))
			b.Run("console-search", h.measureGet("ana", "/console/?q=inspect+the+billing+queue+in+oslo", id, 1))
			b.Run("console-runs", h.measureGet("ana", "/console/runs", "/console/runs/", pageSize))
		})
	}
}
