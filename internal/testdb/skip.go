package testdb

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// skipped counts this process's skipped tests by what they lacked.
var skipped = struct {
	sync.Mutex
	count map[string]int
}{count: map[string]int{}}

// skip skips a test for want of something that even CI may lack.
func skip(t testing.TB, what string) {
	t.Helper()
	skipped.Lock()
	skipped.count[what]++
	skipped.Unlock()
	t.Skip("needs " + what)
}

// missing skips a test for want of something that `make tools` installs, or fails it under CI.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed, and nothing may be skipped for that under CI=true; run `make tools`", what)
	}
	skip(t, what+" (run `make tools`)")
}

// reportSkips names what was skipped. `go test ./...` hides the output of a
// package that passes, so the report goes round it: to the terminal or, without
// one, to the pipe on which the go command writes its own errors.
func reportSkips() {
	dir, _ := os.Getwd()
	var report strings.Builder
	for _, what := range slices.Sorted(maps.Keys(skipped.count)) {
		fmt.Fprintf(&report, "skip\t%s: %d skipped for want of %s\n", filepath.Base(dir), skipped.count[what], what)
	}
	if report.Len() == 0 {
		return
	}
	for _, path := range unhiddenOutputs() {
		if out, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			_, _ = out.WriteString(report.String())
			_ = out.Close()
			return
		}
	}
	fmt.Print(report.String())
}

func unhiddenOutputs() []string {
	if testing.Verbose() {
		return nil
	}
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	name, _ := os.ReadFile(parent + "comm")
	if info, err := os.Stat(parent + "fd/2"); err == nil && string(name) == "go\n" && info.Mode()&os.ModeNamedPipe != 0 {
		return []string{"/dev/tty", parent + "fd/2"}
	}
	return []string{"/dev/tty"}
}
