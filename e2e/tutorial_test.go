package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

var (
	// A step is a block of commands and, if they print anything, the block after it.
	tutorialStep = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")
	// Times, durations, ECIDs, tokens and SQLite's version.
	varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT\S+|\b[\d.]+m?s\b|\b[A-Z2-7]{26}\b|eyJ[\w.-]+|SQLite [\d.]+`)
)

// TestTutorial types the page's commands into one shell. Each step must print what the
// page shows and no more, except that the page shows only some of the server's log.
func TestTutorial(t *testing.T) {
	t.Parallel()
	home, port := t.TempDir(), strconv.Itoa(testdb.FreePort(t))
	page := strings.NewReplacer(":8080", ":"+port, "/home/you", home).Replace(readPage(t, "docs/tutorial.md"))
	steps := tutorialStep.FindAllStringSubmatch(page, -1)
	if len(steps) == 0 || strings.Contains(tutorialStep.ReplaceAllString(page, ""), "```") {
		t.Fatal("every block of the tutorial must be commands (sh) or the output that follows them (text)")
	}

	g := h.New(t)
	path := []string{filepath.Dir(h.Binary(t)), filepath.Dir(testdb.Program(t, "curl")), os.Getenv("PATH")}
	g.Binary, g.Env = "/bin/sh", []string{"HOME=" + home, "PATH=" + strings.Join(path, ":"), "SQLGATE_STANDALONE_HTTP_PORT=" + port}
	screen, err := os.OpenFile(filepath.Join(t.TempDir(), "screen"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	shell := g.Command(t)
	shell.Stdout, shell.Stderr = screen, screen
	keyboard, err := shell.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	testdb.Start(t, shell)

	const prompt = "ready for more\n"
	for i, step := range steps {
		want, wantLog := splitLog(step[2])
		fmt.Fprintf(keyboard, "%secho %s", step[1], prompt)
		var got []string
		h.Eventually(t, fmt.Sprintf("the end of, and the log lines %q after,\n%s", wantLog, step[1]), func() bool {
			text, _ := os.ReadFile(screen.Name())
			outputs := strings.Split(string(text), prompt)
			if len(outputs) < i+2 {
				return false
			}
			var log []string
			got, log = splitLog(outputs[i] + outputs[i+1])
			return !slices.Equal(got, want) || !slices.ContainsFunc(wantLog, func(line string) bool { return !slices.Contains(log, line) })
		})
		if h.Equal(t, got, want); t.Failed() {
			t.Fatalf("after:\n%s", step[1])
		}
	}
}

// splitLog parts a terminal's lines from the server's log, without what varies between runs or pads a column.
func splitLog(text string) (output, log []string) {
	for line := range strings.Lines(varying.ReplaceAllString(text, "_")) {
		line = strings.Join(strings.Fields(line), " ")
		if strings.HasPrefix(line, "time=") {
			log = append(log, line)
		} else {
			output = append(output, line)
		}
	}
	return output, log
}
