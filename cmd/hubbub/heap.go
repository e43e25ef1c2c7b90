package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is garbage that may pile up on top of what GOGC allows. The live heap
	// is a few megabytes, so a busy bot would otherwise collect all the time.
	headroom = 16 << 20

	// A rest is this long, with fewer than trickle bytes allocated.
	rest    = 10 * time.Second
	trickle = 2 << 20
)

// tendHeap spends memory on speed while the bot is busy, and returns it in the
// next rest. Left alone, an idle process keeps its garbage for minutes.
func tendHeap(ctx context.Context) {
	ballast := make([]byte, headroom) // never touched, so never resident
	defer runtime.KeepAlive(ballast)
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastLook, atLastRelease uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		metrics.Read(allocated)
		total := allocated[0].Value.Uint64()
		if total-atLastLook < trickle && total-atLastRelease > 2*trickle {
			runtime.GC() // pools let go of their contents only in the second collection
			debug.FreeOSMemory()
			atLastRelease = total
		}
		atLastLook = total
	}
}
