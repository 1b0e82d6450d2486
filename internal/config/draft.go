package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// PoolOptions describes a pool in one line, as `db add` does. Relative paths
// start from the working directory.
type PoolOptions struct {
	Name, URL string
	Writes    string // none if empty
	// In scope mode, Scope is the global scope if it is empty. Role mode needs Role.
	Scope, Role string
	CAFile      string
	Description string
}

// Draft is a pool that has been checked but not saved.
type Draft struct {
	// Pool is what a server will make of it, so that its connection can be tested first.
	Pool *Pool

	dir      string
	entries  map[string]string
	password string
}

// DraftPool checks a new pool against the folder, and writes nothing.
func DraftPool(dir string, o PoolOptions) (*Draft, error) {
	if err := errors.Join(checkPoolName(o.Name), checkUnused(dir, o.Name)); err != nil {
		return nil, err
	}
	l, global, err := start(dir)
	if err != nil {
		return nil, err
	}
	switch roleMode := l.snapshot.Global.JWT.RoleClaim != ""; {
	case roleMode && o.Role == "":
		return nil, errors.New("this server authorizes by role; name the role that may use the database with --role")
	case !roleMode && o.Role != "" && o.Scope == "":
		// Falling back to the global scope would open the database to everyone.
		return nil, fmt.Errorf("this server authorizes by scope, so a role would restrict nobody; use --scope, or first run: %s set %srole.claim.name /roles",
			Command(l.dir, ""), jwtProfile)
	case !roleMode:
		o.Scope = cmp.Or(o.Scope, GlobalScope)
	}
	return l.draft(global, o)
}

func checkUnused(dir, name string) error {
	if existing, err := FindPool(dir, name); err == nil {
		return fmt.Errorf("there is already a pool %s; choose another name, or change it with: %s set KEY VALUE", existing, Command(dir, existing))
	}
	return nil
}

func (l *loader) draft(global *values, o PoolOptions) (*Draft, error) {
	at, err := parseURL(o.URL)
	if err != nil {
		return nil, err
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	given := map[string]string{
		"db.connectionType": "customurl",
		"db.customURL":      at.from(here),
		"db.description":    o.Description,
		"db.tls.ca":         resolve(here, o.CAFile),
		"mcp.scope":         o.Scope,
		"mcp.role":          o.Role,
		"mcp.writes":        cmp.Or(o.Writes, string(WritesNone)),
		"mcp.audit.table":   string(AuditOff),
	}
	if strings.HasPrefix(at.url, thinPrefix) {
		given["db.username"] = at.user
	}
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	d := &Draft{dir: l.dir, password: at.password}
	if d.entries, err = checkEntries(l.dir, o.Name, given); err != nil {
		return nil, err
	}
	v := &values{own: maps.Clone(d.entries), global: global}
	v.own["db.password"] = at.password
	var account string
	if d.Pool, account, err = l.pool(o.Name, v); err != nil {
		return nil, err
	}
	return d, checkAccount(account)
}

// Save adds the pool to the folder. A server sees all of it or none.
func (d *Draft) Save() error {
	return locked(d.dir, func() error {
		if err := checkUnused(d.dir, d.Pool.Name); err != nil {
			return err
		}
		// Until pool.xml is there, the folder is no pool; so it goes last.
		secrets := filepath.Join(d.dir, secretsFile(d.Pool.Name))
		if err := os.Remove(secrets); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if d.password != "" {
			if err := storeSecret(secrets, "db.password", d.password); err != nil {
				return err
			}
		}
		return setEntries(filepath.Join(d.dir, settingsFile(d.Pool.Name)), d.entries)
	})
}

// ForURL returns the configuration of `stdio URL`: dir's global settings and the
// one pool "default", with the defaults of `db add`. An empty writes is "none".
func ForURL(dir, url, writes string) (*Snapshot, error) {
	l, global, err := start(dir)
	if err != nil {
		return nil, err
	}
	d, err := l.draft(global, PoolOptions{Name: DefaultPool, URL: url, Writes: writes, Scope: GlobalScope})
	if err != nil {
		return nil, err
	}
	l.snapshot.Pools = []*Pool{d.Pool}
	l.loadTools()
	return l.snapshot, nil
}

// LoadPool returns a configured pool whether or not it is served: it need have
// no grant and no password.
func LoadPool(dir, name string) (*Pool, error) {
	l, global, err := start(dir)
	if err != nil {
		return nil, err
	}
	if name, err = FindPool(l.dir, name); err != nil {
		return nil, err
	}
	v := l.values(name, global)
	if err := l.faultError(v); err != nil {
		return nil, err
	}
	p, _, err := l.pool(name, v)
	if err != nil {
		return nil, fmt.Errorf("pool %s: %w", name, err)
	}
	return p, nil
}
