package bench_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	mebibyte = 1 << 20
	// tick is the unit in which Linux gives CPU time.
	tick = 10 * time.Millisecond
)

func (h *bot) proc(b *testing.B, file string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", h.process.Process.Pid, file))
	must(b, err)
	return string(text)
}

// numberAfter reads the number that follows name at the start of a line.
func numberAfter(b *testing.B, text, name string) (n float64) {
	_, rest, _ := strings.Cut(text, "\n"+name)
	if _, err := fmt.Sscan(rest, &n); err != nil {
		b.Fatalf("no number follows %s: %v", name, err)
	}
	return n
}

func (h *bot) cpu(b *testing.B) (spent time.Duration) {
	_, afterName, _ := strings.Cut(h.proc(b, "stat"), ") ")
	for _, userOrSystem := range strings.Fields(afterName)[11:13] {
		ticks, err := strconv.Atoi(userOrSystem)
		must(b, err)
		spent += time.Duration(ticks) * tick
	}
	return spent
}

// meter returns a function that reports the bot's CPU from now until it is called.
func (h *bot) meter(b *testing.B) (report func()) {
	before := h.cpu(b)
	return func() { b.ReportMetric(millisecondsEach(b, h.cpu(b)-before), "cpu-ms/op") }
}

func millisecondsEach(b *testing.B, total time.Duration) float64 {
	return total.Seconds() * 1000 / float64(b.N)
}

func (h *bot) reportResident(b *testing.B) {
	status := h.proc(b, "status")
	b.ReportMetric(numberAfter(b, status, "VmRSS:")*1024/mebibyte, "rss-MiB")
	b.ReportMetric(numberAfter(b, status, "VmHWM:")*1024/mebibyte, "peak-rss-MiB")
}

// reportHeap gives the heap as it is, garbage included, and the size at which it is
// next collected, which follows what is live.
func (h *bot) reportHeap(b *testing.B) {
	metrics, err := h.call(b.Context(), "metrics", "GET /metrics", "")
	must(b, err)
	b.ReportMetric(numberAfter(b, metrics, "go_memstats_heap_alloc_bytes ")/mebibyte, "heap-MiB")
	b.ReportMetric(numberAfter(b, metrics, "go_memstats_next_gc_bytes ")/mebibyte, "heap-goal-MiB")
}

// measureStart leaves the bot stopped. A first start, which sets the store up, is left out.
func (h *bot) measureStart(b *testing.B) {
	h.start(b)
	for b.Loop() {
		b.StopTimer()
		h.stop(b)
		b.StartTimer()
		h.start(b)
	}
	h.reportResident(b)
}

// measureGet reads a page again and again, which has to hold a text so many times.
func (h *bot) measureGet(person, path, text string, times int) func(*testing.B) {
	return func(b *testing.B) {
		defer h.meter(b)()
		for b.Loop() {
			page, err := h.call(b.Context(), person, "GET "+path, "")
			if must(b, err); strings.Count(page, text) < times {
				b.Fatalf("%s does not hold %q %d times: %s", path, text, times, page)
			}
		}
	}
}
