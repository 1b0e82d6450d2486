package guards

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// crowd is a server with a pool for each value of mcp.writes, under that name.
// The probe, which ends with the caller's name, and each way to leave state are
// there as free SQL and as custom tools.
type crowd struct {
	site
	server *h.Server
	probe  string
	leaves []string
}

var writeModes = []string{"none", "tools", "all"}

func newCrowd(t *testing.T, w *world, poolSize int) *crowd {
	t.Helper()
	who := per[string]{"sys_context('CLIENTCONTEXT', 'OAUTH_SUB')", "current_setting('clientcontext.oauth_sub')", "@clientcontext_oauth_sub"}.on(w.DB)
	c := &crowd{
		site:  newSite(t, "jdbc.MaxLimit="+strconv.Itoa(poolSize), "jdbc.ConnectionWaitTimeout=45s", "mcp.lockTimeout=45s"),
		probe: w.file(t, "probe.sql") + "\nSELECT " + who + " AS who",
	}
	for _, mode := range writeModes {
		c.Run(t, "db", "add", mode, w.URL, "--writes", mode)
	}
	c.addTool(t, "probe", c.probe, nil)
	for i, y := range w.ways(t, "state.txt") {
		c.leaves = append(c.leaves, y.sql)
		c.addTool(t, "leave"+strconv.Itoa(i), y.sql, nil)
	}
	c.server = c.Serve(t)
	return c
}

// call sends sql, or calls the custom tool that has it as its source.
func (c *crowd) call(t *testing.T, client *h.Client, pool, sql string, custom bool) h.Result {
	tool, args := "sql_run", h.Args{"database": pool, "sql": sql}
	if custom {
		tool, args = "probe", h.Args{"database": pool}
		if i := slices.Index(c.leaves, sql); i >= 0 {
			tool = "leave" + strconv.Itoa(i)
		}
	}
	got, err := client.Try(t.Context(), tool, args)
	if err != nil {
		t.Errorf("%s %s: %v", tool, sql, err)
	}
	return got
}

// fresh returns what the probe shows in a new session, less the caller's name.
func (c *crowd) fresh(t *testing.T, pool string) string {
	t.Helper()
	text, named := strings.CutSuffix(c.client(t, c.server, "first").SQL(t, pool, c.probe).OK(t), "first\n")
	if !named {
		t.Fatalf("the probe does not end with the caller's name:\n%s", text)
	}
	return text
}

func TestPoolOfOne(t *testing.T) {
	each(t, all, func(t *testing.T, db *testdb.DB) {
		c := newCrowd(t, newWorld(t, db), 1)
		ada, bob := c.client(t, c.server, "ada"), c.client(t, c.server, "bob")
		for _, pool := range writeModes {
			fresh := c.fresh(t, pool)
			for _, sql := range c.leaves {
				got := c.call(t, ada, pool, sql, pool == "tools")
				if pool != "none" && !strings.HasPrefix(sql, "ATTACH") {
					got.OK(t)
				}
				if after := ada.SQL(t, pool, c.probe).Text(); after != fresh+"ada\n" {
					t.Errorf("mcp.writes=%s: the next call finds state after %s\n%s", pool, sql, after)
				}
			}

			count := func() int {
				n, _ := strconv.Atoi(ada.SQL(t, pool, "SELECT count(*) FROM counted").Value(t))
				return n
			}
			before := count()
			db.Admin().Exec(t, "INSERT INTO counted (n) VALUES (1)")
			h.Equal(t, count(), before+1)

			// None of this is for want of a pool: plain reads share a session.
			if session := (per[string]{pg: "SELECT pg_backend_pid()", my: "SELECT @@pseudo_thread_id"}).on(db); session != "" {
				h.Equal(t, ada.SQL(t, pool, session).Value(t), ada.SQL(t, pool, session).Value(t))
			}
			// What a view leaves in a MySQL session is cleared only for another person.
			if db.Target().Engine == "mysql" {
				ada.SQL(t, pool, "SELECT * FROM remembering").OK(t)
			}
			h.Equal(t, bob.SQL(t, pool, c.probe).Text(), fresh+"bob\n")
		}
	})
}

func TestCallersAreIsolatedUnderLoad(t *testing.T) {
	const callers = 64
	turns := h.Scale(4, 521) // of each caller on each pool; the long version makes 100,032 calls
	each(t, all, func(t *testing.T, db *testdb.DB) {
		c := newCrowd(t, newWorld(t, db), 4)
		for _, pool := range writeModes {
			fresh := c.fresh(t, pool)
			var wg sync.WaitGroup
			for i := range callers {
				me := fmt.Sprint("user", i)
				client, random := c.client(t, c.server, me), rand.New(rand.NewPCG(1, uint64(i)))
				wg.Go(func() {
					for turn := 0; turn < turns && !t.Failed(); turn++ {
						custom, leave := random.IntN(3) == 0, c.leaves[random.IntN(len(c.leaves))]
						switch random.IntN(8) {
						case 0, 1, 2:
							c.call(t, client, pool, leave, custom)
						case 3:
							c.call(t, client, pool, leave+"; SELECT nought FROM nowhere", false)
						default:
							h.Equal(t, c.call(t, client, pool, c.probe, custom).Text(), fresh+me+"\n")
						}
					}
				})
			}
			wg.Wait()
		}
		t.Logf("%d calls", callers*turns*len(writeModes))
	})
}
