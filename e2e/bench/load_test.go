package bench

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

// job is one kind of work for one server. With one caller it is measured by
// the median time of a call, and with more by calls a second.
type job struct {
	*server
	label   string
	callers int
	calls   []call // made in turn, and counted as one
	keys    int    // how many there are to pick from
	want    expect
	// before, if set, runs off the clock before each call.
	before func(serial int64) error
	// warmUp, if set, stands in for a job whose calls are too few to warm up a JIT compiler.
	warmUp *job
}

// caller is one user, who makes one call after another.
type caller struct {
	wire
	job      *job
	requests []template
	checker  checker
	random   *rand.Rand
	serial   int64
	made     int
}

// newCaller connects. Its keys are pseudo-random, and its serials its own.
func (j *job) newCaller(t *testing.T, user int) *caller {
	t.Helper()
	w, err := j.connect()
	must(t, err)
	c := &caller{wire: w, job: j, checker: j.want.checker(), serial: firstSerial + j.serials, random: rand.New(rand.NewPCG(1, uint64(j.serials)))}
	j.serials += 10_000_000
	for _, each := range j.calls {
		c.requests = append(c.requests, j.request(t, w, user, each))
	}
	return c
}

// call makes the job's nth call, and checks the reply off the clock.
func (c *caller) call(n int) (reply []byte, took time.Duration, err error) {
	c.serial++
	key := firstKey + c.random.Int64N(int64(max(1, c.job.keys)))
	if c.job.before != nil {
		if err := c.job.before(c.serial); err != nil {
			return nil, 0, err
		}
	}
	request, began := c.requests[n].fill(key, c.serial), time.Now()
	reply, err = c.exchange(request)
	took = time.Since(began)
	c.made++
	if err != nil {
		return nil, 0, err
	}
	return reply, took, c.checker.check(reply, key, c.serial)
}

// count adds a caller's calls to those that the server's audit must hold.
func (j *job) count(c *caller) {
	if j.calls[0].tool != "" {
		j.server.calls += c.made
	}
}

// figure is what one run measured.
type figure struct {
	server string
	value  float64
	// The CPU time of a call in the MCP server, the database and the load.
	serverCPU, databaseCPU, loadCPU time.Duration
	replyBytes                      int
}

// run keeps the callers busy for d, and for one call at least.
func (j *job) run(t *testing.T, d time.Duration) figure {
	t.Helper()
	callers := make([]*caller, j.callers)
	for user := range callers {
		callers[user] = j.newCaller(t, user)
	}
	defer func() {
		for _, c := range callers {
			j.count(c)
			_ = c.Close()
		}
	}()
	if j.callers > 1 {
		j.drive(t, callers, 0) // a pool may have closed its connections while the other servers ran
	}

	database, server, load := familyCPUTime(j.db.pid), cpuTime(j.process.Pid()), cpuTime(os.Getpid())
	began := time.Now()
	times, replyBytes := j.drive(t, callers, d)
	elapsed, n := time.Since(began), time.Duration(len(times))
	f := figure{
		server: j.name, value: float64(n) / elapsed.Seconds(), replyBytes: replyBytes,
		loadCPU:     (cpuTime(os.Getpid()) - load) / n,
		serverCPU:   (cpuTime(j.process.Pid()) - server) / n,
		databaseCPU: (familyCPUTime(j.db.pid) - database) / n,
	}
	if j.callers == 1 {
		slices.Sort(times)
		f.value = milliseconds(times[n/2])
	}
	return f
}

// drive returns the time of each call, and the size of one reply.
func (j *job) drive(t *testing.T, callers []*caller, d time.Duration) (times []time.Duration, replyBytes int) {
	t.Helper()
	var wg sync.WaitGroup
	each, errs := make([][]time.Duration, len(callers)), make([]error, len(callers))
	end := time.Now().Add(d)
	for i, c := range callers {
		wg.Go(func() {
			for len(each[i]) == 0 || time.Now().Before(end) {
				var total time.Duration
				for n := range c.requests {
					reply, took, err := c.call(n)
					if errs[i] = err; err != nil {
						return
					}
					if total += took; i == 0 {
						replyBytes = len(reply)
					}
				}
				each[i] = append(each[i], total)
			}
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		t.Fatalf("%s, %s: %v", j.label, j.name, err)
	}
	return slices.Concat(each...), replyBytes
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
