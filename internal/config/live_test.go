package config

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// watched is a folder under Watch. The clock is a fake one, so that the promise
// of two seconds is tested exactly, however busy the machine.
type watched struct {
	*Live
	dir   string
	log   bytes.Buffer
	swaps []*Snapshot
}

func watch(t *testing.T, dir string, test func(*testing.T, *watched)) {
	synctest.Test(t, func(t *testing.T) {
		w := &watched{Live: NewLive(load(t, dir)), dir: dir}
		ctx, cancel := context.WithCancel(t.Context())
		var watcher sync.WaitGroup
		watcher.Go(func() {
			w.Watch(ctx, slog.New(slog.NewTextHandler(&w.log, nil)), func(s *Snapshot) { w.swaps = append(w.swaps, s) })
		})
		defer watcher.Wait()
		defer cancel()
		test(t, w)
	})
}

// after writes the files and returns what is in force two seconds later.
func (w *watched) after(t *testing.T, files ...string) *Snapshot {
	t.Helper()
	write(t, w.dir, files...)
	time.Sleep(2 * time.Second)
	synctest.Wait()
	return w.Current()
}

func TestReload(t *testing.T) {
	const other = "databases/other/pool.xml"
	watch(t, filepath.Join(t.TempDir(), "not yet"), func(t *testing.T, w *watched) {
		first := w.after(t, hrFile, served(), other, served(), toolsFolder+"/a.json", toolFile("a"))
		if len(first.Pools) != 2 || first.Tool("a") == nil {
			t.Fatalf("new files: got %+v", first)
		}
		if w.after(t, hrFile, served()) != first || len(w.swaps) != 1 {
			t.Error("saving the same text made a new snapshot")
		}
		s := w.after(t, hrFile, served("mcp.writes=none"))
		if s.Pool("hr").Writes != WritesNone || s.Pool("other") != first.Pool("other") || s.Tool("a") != first.Tool("a") {
			t.Error("the change did not apply, or what did not change was replaced")
		}
		if w.after(t, globalFile, properties("mcp.maxRows=5")).Pool("other").MaxRows != 5 {
			t.Error("a global default did not apply")
		}
		if w.after(t, toolsFolder+"/a.json", "{").Tool("a") != nil {
			t.Error("a broken tool was not withdrawn")
		}
		if w.after(t, hrFile, properties("db.customURL=sqlite:a.db")).Pool("hr") != nil {
			t.Error("a removed grant did not apply")
		}
		must(t, os.RemoveAll(filepath.Join(w.dir, "databases/other")))
		if len(w.after(t).Pools) > 0 {
			t.Error("a deleted pool is still served")
		}
		if n := strings.Count(w.log.String(), "level=ERROR"); n != 1 {
			t.Errorf("the broken tool was logged %d times:\n%s", n, &w.log)
		}
	})
}

func TestBrokenFileKeepsLastGood(t *testing.T) {
	dir := folder(t, globalFile, properties("mcp.writes=none"), hrFile, served())
	watch(t, dir, func(t *testing.T, w *watched) {
		good := w.Current().Pool("hr")
		w.after(t, hrFile, "")
		if s := w.after(t, globalFile, "<properties>"); s.Pool("hr") != good || strings.Count(w.log.String(), "last good version") != 2 {
			t.Errorf("got %+v and\n%s", s.Pool("hr"), &w.log)
		}
		if p := w.after(t, hrFile, served("mcp.maxRows=2")).Pool("hr"); p.MaxRows != 2 || p.Writes != WritesNone {
			t.Errorf("beside a broken global file: got %+v", p)
		}
	})
}

func TestSlipOnReloadCloses(t *testing.T) {
	watch(t, folder(t, globalFile, properties("console.enabled=true"), hrFile, served()), func(t *testing.T, w *watched) {
		for _, slip := range []string{"mpc.writes=none", "mcp.security.denied.principal=bo", jwtProfile + "role.claim.name=roles"} {
			if s := w.after(t, globalFile, properties("console.enabled=true", slip)); len(s.Pools) > 0 || s.Global.Console {
				t.Errorf("%s left something open", slip)
			}
		}
		if s := w.after(t, globalFile, properties("console.enabled=true", "log.level=loud")); len(s.Pools) != 1 || !s.Global.Console || failures(s) == "" {
			t.Errorf("a bad log level: got %d pools and %q", len(s.Pools), failures(s))
		}
		if len(w.after(t, hrFile, served("mcp.writes=non")).Pools) > 0 {
			t.Error("a bad value left the pool open")
		}
	})
}

// Kubernetes writes a new hidden folder and renames a link to it. Here the new
// files even have the size and time of the old.
func TestSwappedLinks(t *testing.T) {
	dir := t.TempDir()
	publish := func(version string) {
		write(t, dir, ".."+version+"/password", version,
			".."+version+"/pool.xml", properties("mcp.scope="+version, "db.customURL=mysql://u@h", "db.password.file=password"))
		age(t, filepath.Join(dir, ".."+version))
		must(t, os.Symlink(".."+version, filepath.Join(dir, "..next")))
		must(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
	}
	publish("v1")
	must(t, os.MkdirAll(filepath.Join(dir, "databases/hr"), 0o755))
	must(t, os.Symlink("../../..data/pool.xml", filepath.Join(dir, hrFile)))
	must(t, os.Symlink("..data/password", filepath.Join(dir, "password")))
	watch(t, dir, func(t *testing.T, w *watched) {
		publish("v2")
		if p := w.after(t).Pool("hr"); p.Scope != "v2" || p.Target.Password != "v2" || len(w.swaps) != 1 {
			t.Errorf("got %+v in %d swaps", p, len(w.swaps))
		}
	})
}

// age gives everything under dir one old modification time.
func age(t testing.TB, dir string) {
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Unix(1e8, 0))
	}))
}

func TestHalfSavedFilesNeverApply(t *testing.T) {
	tool := toolsFolder + "/a.json"
	watch(t, folder(t, hrFile, served(), tool, toolFile("a")), func(t *testing.T, w *watched) {
		for i := range 20 { // at every phase of the poll
			must(t, os.Rename(filepath.Join(w.dir, hrFile), filepath.Join(w.dir, hrFile+"~")))
			write(t, w.dir, tool, toolFile("a")[:20])
			time.Sleep(settleTime - 10*time.Millisecond)
			synctest.Wait()
			write(t, w.dir, hrFile, served(fmt.Sprint("mcp.maxRows=", i+1)), tool, toolFile("a"))
			time.Sleep(time.Second + 7*time.Millisecond)
			synctest.Wait()
		}
		for i, s := range w.swaps {
			if s.Tool("a") == nil || s.Pool("hr") == nil {
				t.Fatalf("swap %d lost something: %v", i, s.Problems)
			}
		}
		if len(w.swaps) != 20 {
			t.Errorf("got %d swaps, want 20", len(w.swaps))
		}
	})
}

func TestBusyFileDelaysNoOther(t *testing.T) {
	tool := toolsFolder + "/a.json"
	watch(t, folder(t, hrFile, served(), tool, toolFile("a")), func(t *testing.T, w *watched) {
		write(t, w.dir, hrFile, properties())
		for i := range 100 {
			write(t, w.dir, tool, "{"+strings.Repeat(" ", i))
			time.Sleep(20 * time.Millisecond)
			synctest.Wait()
		}
		if s := w.Current(); s.Pool("hr") != nil || s.Tool("a") == nil {
			t.Errorf("got %d pools and %d tools", len(s.Pools), len(s.Tools))
		}
	})
}

func TestRewriteWithinOneTimeStep(t *testing.T) {
	dir := folder(t, "f", "old")
	path := filepath.Join(dir, "f")
	now := time.Now()
	files := disk{path: readFile(path)}
	if time.Since(now) > timeGrain/2 {
		t.Skip("the machine stalled")
	}
	write(t, dir, "f", "new")
	must(t, os.Chtimes(path, time.Time{}, files[path].info.ModTime()))
	if files.refresh(); string(files[path].data) != "new" {
		t.Error("the change was missed")
	}
}

func BenchmarkLargeFolder(b *testing.B) {
	dir := b.TempDir()
	for i := range 1000 {
		write(b, dir, fmt.Sprintf("%s/t%d.json", toolsFolder, i), toolFile(fmt.Sprint("t", i)), settingsFile(fmt.Sprint("p", i%200)), served())
	}
	age(b, dir)
	s := load(b, dir)
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			load(b, dir)
		}
	})
	b.Run("poll", func(b *testing.B) {
		for b.Loop() {
			s.source.disk.refresh()
		}
	})
	for name, changed := range map[string][]string{"pool": {settingsFile("p0"), served("mcp.maxRows=1")}, "tool": {toolsFolder + "/t0.json", toolFile("u")}} {
		b.Run("reload one "+name, func(b *testing.B) {
			files := maps.Clone(s.source.disk)
			files[filepath.Join(dir, changed[0])] = readFile(filepath.Join(folder(b, changed...), changed[0]))
			for b.Loop() {
				s.source.next(files)
			}
		})
	}
}
