package bench_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkSteps is a run of so many `http` steps.
func BenchmarkSteps(b *testing.B) {
	for _, count := range []int{20, 200} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			onEachStore(b, func(b *testing.B, h *bot) {
				var steps strings.Builder
				for n := range count {
					fmt.Fprintf(&steps, "- {id: call%d, action: http, with: {url: TARGET/%[1]d}}\n", n)
				}
				h.measureRun(b, steps.String())
			})
		})
	}
}

// BenchmarkOutput is a step that prints 1 GB.
func BenchmarkOutput(b *testing.B) {
	newBot(b).measureRun(b, "- {id: print, action: shell, with: {run: 'yes a line of a log that goes on and on | head -c 1000000000'}}")
}

// measureRun follows each run in the list of runs, which costs the same however many steps it has.
func (h *bot) measureRun(b *testing.B, steps string) {
	h.add(b, "job", "name: Job\nrisk: read\nsteps:\n"+steps)
	h.start(b)
	defer h.meter(b)()
	for b.Loop() {
		_, err := h.rest(b.Context(), "ana", "POST /runs", `{"automation": "job"}`)
		must(b, err)
		must(b, follow(b.Context(), 2*time.Millisecond, func() (runState, error) {
			var page struct{ Items [1]runState }
			text, err := h.call(b.Context(), "ana", "GET /api/v2/runs?limit=1", "")
			if err == nil {
				err = json.Unmarshal([]byte(text), &page)
			}
			return page.Items[0], err
		}))
	}
	h.reportResident(b)
}
