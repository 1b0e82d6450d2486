package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
)

// poolNames returns the folders that hold a pool.xml.
func (l *loader) poolNames() []string {
	var names []string
	for _, name := range l.list(poolsFolder) {
		f := l.read(settingsFile(name))
		if f.missing() {
			l.report(Problem{File: poolsFolder + "/" + name, Pool: name, Message: "not a pool: it has no " + poolFileName, Ignored: true})
		} else if !errors.Is(f.err, syscall.ENOTDIR) {
			names = append(names, name)
		}
	}
	return names
}

func (l *loader) loadPools(global *values) {
	names := l.poolNames()
	spellings := map[string][]string{}
	for _, name := range names {
		key := strings.ToLower(name)
		spellings[key] = append(spellings[key], name)
	}
	for _, name := range names {
		if p := l.loadPool(name, global, spellings[strings.ToLower(name)]); p != nil {
			if old := l.last.snapshot.Pool(name); old != nil && *old == *p {
				p = old
			}
			l.snapshot.Pools = append(l.snapshot.Pools, p)
		}
	}
}

// loadPool returns the pool if it is served, and otherwise reports why it is not.
func (l *loader) loadPool(name string, global *values, spellings []string) *Pool {
	refuse := func(file, cause string, ignored bool) *Pool {
		l.report(Problem{File: file, Pool: name, Message: "not served: " + cause, Ignored: ignored})
		return nil
	}
	v, file := l.values(name, global), settingsFile(name)
	mode, other := "scope", "role"
	if l.snapshot.Global.JWT.RoleClaim != "" {
		mode, other = other, mode
	}
	granted, misgranted := v.own["mcp."+mode] != "", v.own["mcp."+other] != ""
	// What is wrong with a pool that only ORDS serves is ORDS's business.
	ours := granted || misgranted || slices.ContainsFunc(v.faults, func(f fault) bool {
		return f.key == "" || strings.HasPrefix(cmp.Or(nearestKey(f.key), "mcp"), "mcp")
	})
	switch nameErr := checkPoolName(name); {
	case !ours:
		return refuse(file, fmt.Sprintf("it has no mcp.%s, so it is not meant for MCP", mode), true)
	case nameErr != nil:
		return refuse(file, nameErr.Error()+"; rename its folder", false)
	case len(spellings) > 1:
		return refuse(file, strings.Join(spellings, " and ")+" differ only in letter case; rename or remove one", false)
	case len(v.faults) > 0:
		for _, f := range v.faults {
			refuse(f.file, f.message, false)
		}
		return nil
	case !granted:
		return refuse(file, fmt.Sprintf("it has mcp.%s, but this server authorizes by %s; run: %s set mcp.%[2]s NAME",
			other, mode, Command(l.dir, name)), false)
	}
	p, err := l.servable(name, v)
	if err != nil {
		return refuse(file, err.Error(), false)
	}
	l.reportIgnored(name, v)
	return p
}

// servable returns a pool that may be served, given that its grant is in place.
func (l *loader) servable(name string, v *values) (*Pool, error) {
	p, account, err := l.pool(name, v)
	switch err := cmp.Or(checkAccount(account), err); {
	case err != nil:
		return nil, err
	case p.Target.Engine == "sqlite" || p.Target.Password != "":
	case !l.read(poolsFolder + "/" + name + "/wallet").missing():
		return nil, fmt.Errorf("its password is only in ORDS's wallet, which sqlgate leaves alone; run: %s secret db.password", Command(l.dir, name))
	case p.Target.Engine == "oracle":
		return nil, fmt.Errorf("it has no password; run: %s secret db.password", Command(l.dir, name))
	}
	if p.Target.Engine == "oracle" && account == "" {
		return nil, fmt.Errorf("it has no account; run: %s set db.username NAME", Command(l.dir, name))
	}
	return p, nil
}

func checkAccount(account string) error {
	if _, proxy := cutPrefixFold(strings.Trim(account, `"`), "ORDS_PUBLIC_USER"); proxy {
		return errors.New("the account is ORDS's runtime user, which can act as other users; use the schema's own account")
	}
	return nil
}
