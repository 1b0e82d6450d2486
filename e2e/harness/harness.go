// Package harness drives the built sqlgate binary as its users do:
//
//	g := harness.Init(t)
//	g.AddPool(t, "hr", testdb.New(t, testdb.Postgres), "mcp.writes=all")
//	c := g.Serve(t).Client(t, g.Token(t, "ada"))
//	got := c.SQL(t, "hr", "SELECT 1 AS n").OK(t)
//
// The go command cannot tell that a test depends on the binary, so run tests with -count=1.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"sqlgate/internal/testdb"
)

// GlobalScope is the scope that every token needs.
const GlobalScope = "urn:oracle:dbtools:ords:mcpserver:all"

// patience bounds every wait. It is long because it only matters when a test fails.
const patience = time.Minute

var (
	binDir     string
	buildPlain = sync.OnceValues(func() (string, error) { return build(false) })
	buildRace  = sync.OnceValues(func() (string, error) { return build(true) })
)

// Main runs a package's tests and then removes the binaries and servers that they used. Call it from TestMain.
func Main(m *testing.M) int {
	var err error
	if binDir, err = os.MkdirTemp("", "sqlgate-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(binDir)
	return testdb.Main(m)
}

// Binary returns the path of sqlgate, built once, with the race detector if the tests have it.
func Binary(t testing.TB) string {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return PlainBinary(t)
	}
	path, err := buildRace()
	must(t, err)
	return path
}

// PlainBinary is [Binary] as it is shipped, for measuring memory or speed.
func PlainBinary(t testing.TB) string {
	t.Helper()
	path, err := buildPlain()
	must(t, err)
	return path
}

func build(race bool) (string, error) {
	if binDir == "" {
		return "", errors.New("the harness needs: func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }")
	}
	folder, cgo := "plain", "0"
	if race {
		folder, cgo = "race", "1"
	}
	path := filepath.Join(binDir, folder, "sqlgate")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-race="+strconv.FormatBool(race), "-buildvcs=false", "-o", path, "./cmd/sqlgate")
	cmd.Dir, cmd.Env = testdb.Root(), append(os.Environ(), "CGO_ENABLED="+cgo)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building sqlgate: %w\n%s", err, out)
	}
	return path, nil
}

// Scale returns short, or long under `make soak`.
func Scale[T any](short, long T) T {
	if os.Getenv("SQLGATE_SOAK") == "1" {
		return long
	}
	return short
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting after %v for %s", patience, what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
