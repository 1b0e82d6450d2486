package server

import (
	"context"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// gcHeadroom is how much garbage may gather between collections. Go's
	// default, as much as is live, collects a heap of 3 MB every hundred calls.
	gcHeadroom = 32 << 20
	// goMinHeap is the heap below which Go does not collect when GOGC is 100.
	goMinHeap = 4 << 20
	gcIdle    = 10 * time.Second
)

// TuneGC suits the collector to a small heap until ctx ends, unless GOGC or
// GOMEMLIMIT is set. A heap over gcHeadroom gets Go's default, so unlike a
// fixed memory limit this cannot thrash. Memory goes back to the system after a burst.
func TuneGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" { //nolint:forbidigo // these are the runtime's variables, not settings
		return
	}
	retune(ctx)
	go func() {
		ticker := time.NewTicker(gcIdle)
		defer ticker.Stop()
		var freedAt, before uint64
		for ctx.Err() == nil {
			<-ticker.C
			allocated := readMetric("/gc/heap/allocs:bytes")
			if allocated-before < goMinHeap && allocated-freedAt > goMinHeap {
				debug.FreeOSMemory()
				freedAt = allocated
			}
			before = allocated
		}
	}()
}

// retune sets the percentage now, and again after the next collection.
func retune(ctx context.Context) {
	if ctx.Err() != nil {
		debug.SetGCPercent(100)
		debug.SetMemoryLimit(math.MaxInt64)
		return
	}
	live := readMetric("/gc/heap/live:bytes") + readMetric("/gc/scan/stack:bytes")
	debug.SetGCPercent(gcPercent(live))
	// On a busy machine the next call comes late, and until then a high percentage applies to a heap that has grown.
	debug.SetMemoryLimit(int64(2*live + 3*gcHeadroom))
	runtime.AddCleanup(new([64]byte), retune, ctx) // too large for the tiny allocator, which may never free it
}

func gcPercent(live uint64) int {
	return int(max(100, 100*gcHeadroom/max(live, goMinHeap)))
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
