package deploy

import (
	"debug/buildinfo"
	"debug/elf"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	release     = "1.2.3"
	host        = runtime.GOOS + "_" + runtime.GOARCH
	maxBinaryMB = 60
)

// artifact is an entry of GoReleaser's artifacts.json.
type artifact struct{ Type, Path, Goos, Goarch string }

func TestPackages(t *testing.T) {
	t.Parallel()
	goreleaser := testdb.Command(t, "goreleaser", "release", "--clean", "--parallelism", "1", "--timeout", "50m")
	goreleaser.Env = append(goreleaser.Env, "SQLGATE_TARGET="+h.Scale(host, ""))
	clone := cloneOfTaggedCopy(t)
	run(t, clone, goreleaser)
	var artifacts []artifact
	must(t, json.Unmarshal([]byte(read(t, filepath.Join(clone, "dist", "artifacts.json"))), &artifacts))
	find := func(t *testing.T, target, suffix string) string {
		i := slices.IndexFunc(artifacts, func(a artifact) bool { return a.Goos+"_"+a.Goarch == target && strings.HasSuffix(a.Path, suffix) })
		if i < 0 {
			t.Fatalf("%s has no %s among %v", target, suffix, artifacts)
		}
		return filepath.Join(clone, artifacts[i].Path)
	}

	for _, target := range h.Scale([]string{host}, []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64"}) {
		t.Run(target, func(t *testing.T) {
			system, _, _ := strings.Cut(target, "_")
			files := map[string][]string{"linux": {"/sqlgate", ".tar.gz", ".deb", ".rpm"}, "darwin": {"/sqlgate", ".tar.gz"}, "windows": {".exe", ".zip"}}[system]
			checkStatic(t, find(t, target, files[0]))
			for _, suffix := range files {
				info, err := os.Stat(find(t, target, suffix))
				must(t, err)
				t.Logf("%s: %.1f MB", info.Name(), float64(info.Size())/1e6)
				if info.Size() >= maxBinaryMB*1e6 {
					t.Errorf("%s is not under %d MB", info.Name(), maxBinaryMB)
				}
			}
		})
	}

	t.Run("archive", func(t *testing.T) {
		dir := t.TempDir()
		run(t, dir, exec.Command("tar", "-xzf", find(t, host, ".tar.gz")))
		h.Contains(t, read(t, filepath.Join(dir, "completions", "sqlgate.zsh")), "#compdef sqlgate")
		h.Contains(t, read(t, filepath.Join(dir, "deploy", "sqlgate.service")), "ExecStart=")
		runDemo(t, filepath.Join(dir, "sqlgate"))
	})
	t.Run("go install", func(t *testing.T) {
		install, dir := exec.Command("go", "install", "-buildvcs=true", "./cmd/sqlgate"), t.TempDir()
		install.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
		run(t, clone, install)
		runDemo(t, filepath.Join(dir, "sqlgate"))
	})
	if runtime.GOOS != "linux" {
		return
	}
	root := publicDir(t)
	run(t, root, testdb.Command(t, "dpkg-deb", "--extract", find(t, host, ".deb"), root))
	t.Run("deb", func(t *testing.T) {
		for _, path := range []string{"bash-completion/completions/sqlgate", "zsh/vendor-completions/_sqlgate", "fish/vendor_completions.d/sqlgate.fish"} {
			h.Contains(t, read(t, filepath.Join(root, "usr/share", path)), "__sqlgate_debug")
		}
		runDemo(t, filepath.Join(root, "usr/bin/sqlgate"))
	})
	t.Run("systemd unit", func(t *testing.T) { testUnit(t, root) })
}

// cloneOfTaggedCopy commits the checkout's sources, as they now are, to a new repository, and clones that.
func cloneOfTaggedCopy(t *testing.T) string {
	t.Helper()
	origin, clone := t.TempDir(), t.TempDir()
	for _, path := range []string{"cmd", "internal", "deploy", "docs", "go.mod", "go.sum", "LICENSE", "CHANGELOG.md", ".gitignore", ".goreleaser.yaml"} {
		copyFromCheckout(t, path, filepath.Join(origin, path))
	}
	for _, args := range [][]string{
		{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Release"},
		{"tag", "v" + release}, {"clone", "file://" + origin, clone},
	} {
		git := testdb.Command(t, "git", args...)
		git.Env = []string{"PATH=" + os.Getenv("PATH")} // no settings, hooks or repository of the developer's
		run(t, origin, git)
	}
	return clone
}

// checkStatic checks that a binary has no C in it and, on Linux, loads no library.
func checkStatic(t *testing.T, path string) {
	t.Helper()
	info, err := buildinfo.ReadFile(path)
	must(t, err)
	h.Contains(t, info.String(), "CGO_ENABLED=0")
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		h.Equal(t, file.Section(".interp") == nil && file.Section(".dynamic") == nil, true)
	}
}

func runDemo(t *testing.T, binary string) {
	t.Helper()
	g := h.New(t)
	g.Binary = binary
	h.Equal(t, g.Run(t, "version"), "sqlgate "+release)
	s := g.Start(t, "demo", "--port", "0")
	var token []string
	h.Eventually(t, "the demo's token", func() bool {
		token = regexp.MustCompile(`Token: +(\S+)\n`).FindStringSubmatch(s.Stdout(t))
		return token != nil
	})
	h.Equal(t, s.Client(t, token[1]).Call(t, "sql_run", h.Args{"sql": "SELECT count(*) > 100 FROM employees"}).Value(t), "1")
	h.Equal(t, s.Stop(), 0)
}
