package testdb

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Shared returns the path of a file or folder under ../shared, which holds
// public material that is no part of the project. Without it the test is skipped, even under CI.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		skip(t, "../shared/"+path)
	}
	return full
}

// toolsDir is where scripts/tools.sh installs conda-forge's packages, each in a folder of its own.
func toolsDir() string {
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		home, _ := os.UserHomeDir()
		cache = filepath.Join(home, ".cache")
	}
	return filepath.Join(cache, "sqlgate-tools")
}

// Program returns the path of a program: one that `make tools` installed, npm's
// included, or else the system's. If there is none the test is skipped, or fails
// under CI=true. "node" is version 22 or later; "mysql" and "mysqld" are never MariaDB's.
func Program(t testing.TB, name string) string {
	t.Helper()
	installed, _ := filepath.Glob(filepath.Join(toolsDir(), "*", "bin"))
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(debian)
	dirs := slices.Concat([]string{filepath.Join(npmDir(), ".bin")}, installed,
		debian, filepath.SplitList(os.Getenv("PATH")), []string{"/usr/sbin"})
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && suits(name, path) {
			return path
		}
	}
	missing(t, name)
	return ""
}

func suits(name, path string) bool {
	switch name {
	case "node":
		return regexp.MustCompile(`^v(2[2-9]|[3-9]\d)\.`).MatchString(version(path))
	case "mysql", "mysqld":
		return !strings.Contains(version(path), "MariaDB")
	}
	return true
}

func version(program string) string {
	out, _ := exec.Command(program, "--version").Output()
	return string(out)
}

// Command prepares to run a [Program], with Env set to the test's environment.
// An npm tool gets a suitable node on its PATH.
func Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t, name), args...)
	cmd.Env = os.Environ()
	if name == "node" || strings.HasPrefix(cmd.Path, npmDir()) {
		node := filepath.Dir(Program(t, "node"))
		cmd.Env = append(cmd.Env, "PATH="+node+string(filepath.ListSeparator)+os.Getenv("PATH"), "NODE_PATH="+npmDir())
	}
	return cmd
}

// NodePackage returns the folder of a package in tools/package.json, under the
// same rule as [Program]. A script run by [Command] can require it by name.
func NodePackage(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(npmDir(), filepath.FromSlash(name))
	if _, err := os.Stat(dir); err != nil {
		missing(t, name)
	}
	return dir
}

func npmDir() string { return filepath.Join(Root(), "tools", "node_modules") }
