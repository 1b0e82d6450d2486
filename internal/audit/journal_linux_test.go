package audit

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// childDir, in the environment, makes a test play its part as a child process.
const childDir = "SQLGATE_TEST_JOURNAL"

func asChild(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	return cmd
}

// The limit on file size fails a write part-way, as a full disk does. It holds
// for a whole process, hence the child.
func TestFullDiskRefusesAndRecovers(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		dir = t.TempDir()
		if out, err := asChild(t, dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		wantSound(t, dir, Report{Files: 1, Lines: 4})
		return
	}
	j := openJournal(t, dir)
	recordCalls(t, j, sampleCall(1))
	var roomy syscall.Rlimit
	noError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	noError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 900, Max: roomy.Max}))
	for range 3 {
		if err := j.Start(sampleCall(2), true); !errors.Is(err, syscall.EFBIG) || j.Err() == nil {
			t.Fatalf("on a full disk, Start = %v and Err = %v", err, j.Err())
		}
	}
	noError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	noError(t, j.Err())
	recordCalls(t, j, sampleCall(3))
}

func TestKilledWritersLoseNothing(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		j := openJournal(t, dir)
		for n := range 1000 {
			e := sampleCall(n)
			e.ECID, e.SQL = fmt.Sprint(os.Getpid(), "-", n), strings.Repeat("x", 100_000)
			noError(t, j.Start(e, false))
			fmt.Println(e.ECID)
		}
		return
	}
	dir := t.TempDir()
	promised := map[string]bool{}
	for round := range 4 {
		cmd := asChild(t, dir)
		out, err := cmd.StdoutPipe()
		noError(t, errors.Join(err, cmd.Start()))
		lines := bufio.NewScanner(out)
		for n := 0; n <= 3*round && lines.Scan(); n++ {
			promised[lines.Text()] = true
		}
		noError(t, cmd.Process.Kill())
		_ = cmd.Wait()
	}
	report, err := Verify(t.Context(), dir, func(fault string) { t.Error(fault) })
	noError(t, err)
	for _, c := range searchCalls(t, dir, Query{Outcome: Unfinished}) {
		delete(promised, c.ECID)
	}
	if report.Files < 4 || len(promised) > 0 {
		t.Errorf("%+v; lost %v", report, promised)
	}
}
