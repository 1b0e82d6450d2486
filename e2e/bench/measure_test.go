package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sqlgate/internal/testdb"
)

// A figure is the median of several runs, after one that warms up. Rates vary by
// a tenth from run to run, so those that are compared with a peer's get more.
const rounds, rateRounds = 3, 9

// measure runs the jobs in turn, round after round, and returns each one's median run.
func measure(t *testing.T, d time.Duration, jobs ...*job) []figure {
	t.Helper()
	return measureRounds(t, rounds, d, jobs...)
}

func measureRounds(t *testing.T, rounds int, d time.Duration, jobs ...*job) []figure {
	t.Helper()
	runs := make([][]figure, len(jobs))
	for _, j := range jobs {
		runAlone(t, cmp.Or(j.warmUp, j), jobs, d)
	}
	for round := range rounds {
		order := slices.All(jobs)
		if round%2 == 1 { // so that none always inherits the same one's vacuums and checkpoints
			order = slices.Backward(jobs)
		}
		for i, j := range order {
			runs[i] = append(runs[i], runAlone(t, j, jobs, d))
		}
	}
	medians := make([]figure, len(jobs))
	for i, j := range jobs {
		f := median(runs[i])
		fmt.Printf("  %s, %s: %s %s (%s to %s); CPU µs: server %s, database %s, load %s; reply of %s bytes\n",
			j.label, j.name, number(f.value), j.unit(), number(runs[i][0].value), number(runs[i][rounds-1].value),
			micros(f.serverCPU), micros(f.databaseCPU), micros(f.loadCPU), number(float64(f.replyBytes)))
		medians[i] = f
		if *perfDir != "" && strings.HasPrefix(j.name, "sqlgate") {
			profile(t, j, d)
		}
	}
	if *hold > 0 {
		for _, j := range jobs {
			fmt.Printf("  %s: pid %d, http://%s/mcp, database %s\n", j.name, j.process.Pid(), j.addr, j.db.URL)
		}
		fmt.Printf("  token: %s\n  holding for %v\n", jobs[0].issuer.token(t, 0), *hold)
		time.Sleep(*hold)
	}
	return medians
}

// runAlone suspends the other servers, so that none pays for another's background work.
func runAlone(t *testing.T, j *job, all []*job, d time.Duration) figure {
	t.Helper()
	signalOthers := func(sig syscall.Signal) {
		for _, other := range all {
			if other.server != j.server {
				must(t, syscall.Kill(other.process.Pid(), sig))
			}
		}
	}
	defer signalOthers(syscall.SIGCONT)
	signalOthers(syscall.SIGSTOP)
	return j.run(t, d)
}

// median sorts runs and returns the middle one.
func median(runs []figure) figure {
	slices.SortFunc(runs, func(a, b figure) int { return cmp.Compare(a.value, b.value) })
	return runs[len(runs)/2]
}

func (j *job) unit() string {
	if j.callers > 1 {
		return perSecond
	}
	return "ms"
}

// profile records one more run, which counts for nothing.
func profile(t *testing.T, j *job, d time.Duration) {
	t.Helper()
	name := regexp.MustCompile(`\W+`).ReplaceAllString(strings.ToLower(j.label+" "+j.name), "-")
	path := filepath.Join(fromRoot(*perfDir), name+".data")
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	cmd := exec.Command("perf", "record", "--quiet", "-g", "--pid", strconv.Itoa(j.process.Pid()), "--output", path)
	cmd.Stderr = os.Stderr
	perf := testdb.Start(t, cmd)
	j.run(t, max(d, 2*time.Second)) // perf takes a moment to attach
	perf.Stop(syscall.SIGINT)
	fmt.Println("  perf report --stdio --no-children -g none -i", path)
}
