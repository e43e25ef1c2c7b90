package loop_test

import (
	"fmt"
	"runtime"
	"testing"

	"hubbub/hub/action"
	"hubbub/hub/run"
)

// BenchmarkAgent is a run whose agent makes one call in each round, with a result of 500 bytes.
// Under "approved", each call waits for a click, which is in the allocations but not in the store's counts.
func BenchmarkAgent(b *testing.B) {
	for _, c := range []struct {
		name, providerType string
		risk               action.Risk
	}{
		{"compatible", "compatible", action.Read},
		{"openai", "openai", action.Read},
		{"anthropic", "anthropic", action.Read},
		{"approved", "compatible", action.Write},
	} {
		for _, calls := range []int{25, 100, 400} {
			b.Run(fmt.Sprint(c.name, "/", calls), func(b *testing.B) {
				p := newPlant(b, c.providerType, calls, c.risk)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				for b.Loop() {
					if r := p.work(); r.Status != run.Completed {
						b.Fatalf("the run is %s: %v", r.Status, r.Error)
					}
				}
				runtime.ReadMemStats(&after)
				for unit, total := range map[string]int64{
					"allocs": int64(after.Mallocs - before.Mallocs), "µs": b.Elapsed().Microseconds(),
					"commits": p.commits.Load(), "reads": p.reads.Load(), "stored-B": p.stored.Load(),
				} {
					b.ReportMetric(float64(total)/float64(b.N*calls), unit+"/call")
				}
			})
		}
	}
}
