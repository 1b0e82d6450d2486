// Package bench compares sqlgate with MCP Toolbox and DBHub. It needs Linux, for /proc.
//
//	make bench                                        # everything; rewrites docs/performance.md and .svg
//	make bench ARGS='-work tool,sql -peers none'      # some of it; only prints
//	make bench ARGS='-work rows -perf /tmp/profiles'  # with a profile of sqlgate
//	make bench ARGS=-help
//
// Each workload has a database server and MCP servers of its own, on loopback.
package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

var (
	enabled  = flag.Bool("measure", false, "run the benchmark")
	work     = flag.String("work", "", "run only these `workloads`, comma-separated: "+strings.Join(workloadNames(), ", "))
	peerList = flag.String("peers", "toolbox,dbhub", "the `servers` to run beside sqlgate, or none")
	runTime  = flag.Duration("time", 2*time.Second, "the length of a run that compares rates; other runs take half")
	poolSize = flag.Int("pool", 10, "each server's database connections")
	binary   = flag.String("binary", "", "measure the sqlgate at this `path` instead of building one")
	outDir   = flag.String("out", "", "write the tables and the chart to this `folder`, and leave docs alone")
	perfDir  = flag.String("perf", "", "after each measurement of sqlgate, record one more run with perf into this `folder`")
	hold     = flag.Duration("hold", 0, "after each measurement, say how to reach its servers and leave them up for so long")
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// bench is what the workloads of one run share.
type bench struct {
	issuer *issuer
	report
}

type workload struct {
	name string
	run  func(*bench, *testing.T)
}

func workloads() []workload {
	return []workload{
		{"tool", (*bench).tool},
		{"sql", (*bench).freeSQL},
		{"rows", (*bench).manyRows},
		{"far", (*bench).far},
		{"dhis2", (*bench).dhis2},
		{"detail", (*bench).detail},
		{"column", (*bench).column},
		{"row-tokens", (*bench).rowTokens},
		{"schema-tokens", (*bench).schemaTokens},
		{"start", (*bench).startUp},
		{"memory", (*bench).idleMemory},
		{"writes", (*bench).writes},
		{"mariadb", onEngine(testdb.MariaDB)},
		{"mysql", onEngine(testdb.MySQL)},
		{"sqlite", onEngine(testdb.SQLite)},
		{"stdio", (*bench).stdio},
		{"2026", (*bench).sessionless},
		{"crowd", (*bench).crowd},
		{"tables", (*bench).tenfoldTables},
		{"tools", (*bench).manyTools},
		{"list", (*bench).toolList},
		{"list-tokens", (*bench).listTokens},
	}
}

func workloadNames() (names []string) {
	for _, w := range workloads() {
		names = append(names, w.name)
	}
	return names
}

func TestBench(t *testing.T) {
	if !*enabled {
		t.Skip("run `make bench`")
	}
	chosen := workloadNames()
	if *work != "" {
		chosen = choose(t, *work, chosen)
	}
	choose(t, *peerList, []string{"toolbox", "dbhub", "none"})
	debug.SetGCPercent(800) // the load shares its cores with what it measures

	b, began := &bench{issuer: newIssuer(t)}, time.Now()
	for _, w := range workloads() {
		if slices.Contains(chosen, w.name) {
			fmt.Printf("%s (at %v)\n", w.name, time.Since(began).Round(time.Second))
			t.Run(w.name, func(t *testing.T) {
				defer func() {
					if t.Skipped() {
						b.skipped = append(b.skipped, w.name)
					}
				}()
				w.run(b, t)
			})
		}
	}
	tables := b.markdown(t)
	fmt.Printf("\n%s\n", tables)
	switch {
	case t.Failed():
		fmt.Println("A check failed, so these figures do not count and nothing was written.")
	case *outDir != "":
		b.write(t, fromRoot(*outDir), tables)
	case standard():
		b.write(t, fromRoot("docs"), tables)
	default:
		fmt.Println("Only a run without flags rewrites docs/performance.md.")
	}
}

// choose splits a list, all of whose names must be valid.
func choose(t *testing.T, list string, valid []string) []string {
	t.Helper()
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(valid, name) {
			t.Fatalf("%q is not one of: %s", name, strings.Join(valid, ", "))
		}
	}
	return names
}

// standard reports whether this is the whole benchmark, as `make bench` alone runs it.
func standard() bool {
	is := true
	flag.Visit(func(f *flag.Flag) {
		ignored := f.Name == "measure" || strings.HasPrefix(f.Name, "test.") && f.Name != "test.run" && f.Name != "test.skip"
		is = is && ignored
	})
	return is
}

// fromRoot resolves a path as it was typed to make.
func fromRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(testdb.Root(), path)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
