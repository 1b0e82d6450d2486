package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Load reads the folder once. A missing folder is an empty configuration. A
// fault in the global settings is an error; any other is in [Snapshot.Problems].
func Load(dir string) (*Snapshot, error) {
	l, global, err := start(dir)
	if err != nil {
		return nil, err
	}
	return l.finish(global), nil
}

// loader makes one snapshot, and then holds what the next one may reuse.
type loader struct {
	dir      string
	snapshot *Snapshot
	disk     disk
	parsed   map[string]parsed // by file
	tools    toolSet
	// last is the loader of the snapshot in force, with its disk brought up to date.
	last *loader
}

// parsed is the last good reading of a settings file.
type parsed struct {
	from *file
	doc  *document
}

func newLoader(dir string, last *loader) *loader {
	return &loader{dir: dir, snapshot: &Snapshot{Dir: dir}, disk: disk{}, parsed: map[string]parsed{}, last: last}
}

// start reads the global settings, which must be free of faults.
func start(dir string) (*loader, *values, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	l := newLoader(dir, &loader{snapshot: &Snapshot{}})
	global := l.global()
	return l, global, l.faultError(global)
}

func (l *loader) faultError(v *values) error {
	var faults []error
	for _, f := range v.faults {
		if !strings.Contains(f.file, "/") { // an environment variable
			faults = append(faults, fmt.Errorf("%s: %s", f.file, f.message))
		} else {
			faults = append(faults, fmt.Errorf("%s: %s", resolve(l.dir, f.file), f.message))
		}
	}
	return errors.Join(faults...)
}

// next makes the snapshot that follows l's, from files that have been read again.
func (l *loader) next(current disk) *Snapshot {
	last := *l
	last.disk = current
	n := newLoader(l.dir, &last)
	return n.finish(n.global())
}

func (l *loader) global() *values {
	v := l.values("", nil)
	v.addEnvironment()
	l.snapshot.Global = newGlobal(l.dir, v)
	return v
}

func (l *loader) finish(global *values) *Snapshot {
	s := l.snapshot
	closed := false
	for _, f := range global.faults {
		if f.closes() {
			closed, f.message = true, f.message+" (no database is served until then)"
		}
		l.report(Problem{File: f.file, Message: f.message})
	}
	l.reportIgnored("", global)
	l.loadPools(global)
	if closed {
		s.Global, s.Pools = l.last.snapshot.Global, nil
		s.Global.Console = false
	}
	l.loadTools()
	l.reportStrandedTools()
	s.source, l.last = l, nil
	return s
}

func (l *loader) report(p Problem) { l.snapshot.Problems = append(l.snapshot.Problems, p) }

func (l *loader) reportIgnored(pool string, v *values) {
	if len(v.ignored) > 0 {
		l.report(Problem{settingsFile(pool), pool, "not used by sqlgate: " + strings.Join(v.ignored, ", "), true})
	}
}

// read returns a path, which may be relative to the folder, and notes it for watching.
func (l *loader) read(path string) *file {
	path = resolve(l.dir, path)
	if l.disk[path] == nil {
		l.disk[path] = l.last.disk[path]
	}
	if l.disk[path] == nil {
		l.disk[path] = readFile(path)
	}
	return l.disk[path]
}

// document returns a settings file: empty if it is missing, and as it last parsed if it no longer does.
func (l *loader) document(name, pool string) (*document, error) {
	f, last := l.read(name), l.last.parsed[name]
	if f.missing() {
		return &document{}, nil
	}
	if f != last.from {
		data, err := f.contents()
		var doc *document
		if err == nil {
			doc, err = parseDocument(data)
		}
		switch {
		case err == nil:
			last = parsed{f, doc}
		case last.doc == nil:
			return &document{}, err
		default:
			l.report(Problem{File: name, Pool: pool, Message: err.Error() + " (the last good version stays in force)"})
		}
	}
	l.parsed[name] = last
	return last.doc, nil
}

// values reads the settings and secrets of a pool, or the global ones for "".
func (l *loader) values(pool string, global *values) *values {
	file, secrets := settingsFile(pool), secretsFile(pool)
	doc, err := l.document(file, pool)
	v := newValues(file, doc, global)
	if err != nil {
		v.faults = append(v.faults, fault{file: file, message: err.Error()})
	}
	if doc, err = l.document(secrets, pool); err != nil {
		v.faults = append(v.faults, fault{file: secrets, message: err.Error()})
	}
	v.addSecrets(secrets, doc)
	return v
}

// list returns the names in a folder.
func (l *loader) list(folder string) []string {
	f := l.read(folder)
	if f.err != nil && !f.missing() {
		l.report(Problem{File: folder, Message: f.err.Error()})
	}
	return f.names
}
