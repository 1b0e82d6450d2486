package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// cpuTime returns the time that a process's threads have run.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		text, _ := os.ReadFile(path) // a thread may end meanwhile
		ran, _, _ := strings.Cut(string(text), " ")
		ns, _ := strconv.ParseInt(ran, 10, 64)
		total += time.Duration(ns)
	}
	return total
}

// familyCPUTime is like [cpuTime] for a database, whose threads and children come and go.
func familyCPUTime(pid int) (total time.Duration) {
	if pid == 0 {
		return 0
	}
	const parent, utime, cstime, tick = 1, 11, 14, 10 * time.Millisecond // fields after the name, in proc_pid_stat(5)
	processes, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range processes {
		text, err := os.ReadFile(path)
		fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
		if err != nil || len(fields) <= cstime {
			continue
		}
		number := func(text string) int { n, _ := strconv.Atoi(text); return n }
		if id := number(filepath.Base(filepath.Dir(path))); id == pid {
			for _, ticks := range fields[utime : cstime+1] {
				total += tick * time.Duration(number(ticks))
			}
		} else if number(fields[parent]) == pid {
			total += cpuTime(id)
		}
	}
	return total
}

// procValue returns the value on a "name: value" line of a file.
func procValue(t *testing.T, path, name string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(text)
	if match == nil {
		t.Fatalf("%s has no %s", path, name)
	}
	return string(match[1])
}

// procMiB returns a [procValue] that is a size.
func procMiB(t *testing.T, path, name string) float64 {
	t.Helper()
	kib, err := strconv.ParseFloat(strings.TrimSuffix(procValue(t, path, name), " kB"), 64)
	must(t, err)
	return kib / 1024
}
