package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"sqlgate/internal/config"
)

// The scripts run without engines, so that no command can reach a host that they name.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sqlgate": func() { os.Exit(Main(nil)) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SQLGATE_CONFIG", filepath.Join(env.WorkDir, "conf"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// password POOL FILE checks that the pool is served, with the first line of FILE as its password.
			"password": func(ts *testscript.TestScript, _ bool, args []string) {
				s, err := config.Load(ts.MkAbs("conf"))
				ts.Check(err)
				want, _, _ := strings.Cut(ts.ReadFile(args[1]), "\n")
				if p := s.Pool(args[0]); p == nil || p.Target.Password != want {
					ts.Fatalf("got %+v and %v", p, s.Problems)
				}
			},
		},
	})
}

// commands returns cmd and every command below it that help shows.
func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			all = append(all, commands(child)...)
		}
	}
	return all
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range commands(new(app).rootCommand()) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, "sqlgate ") {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
	}
}
