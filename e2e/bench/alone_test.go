package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// alone measures jobs that have no peer and no target.
func (b *bench) alone(t *testing.T, setting string, jobs ...*job) {
	t.Helper()
	for _, j := range jobs {
		j.label = setting + ": " + j.label
	}
	for i, f := range measure(t, *runTime/2, jobs...) {
		b.singles = append(b.singles, single{jobs[i].label, jobs[i].unit(), f})
	}
}

func (b *bench) writes(t *testing.T) {
	const setting = "`mcp.writes=all`"
	db := b.items(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE note (id bigint PRIMARY KEY, item_id integer NOT NULL, body text NOT NULL)", "CREATE TABLE tally (item_id integer)")
	s := b.sqlgate(t, db, setup{writes: true}).start(t)
	b.alone(t, setting, lookupJob(s), freeSQLJob(s), manyRowsJob(s))

	before := s.calls
	b.alone(t, setting, &job{
		server: s, label: "INSERT of one row", callers: usualCallers, keys: itemCount,
		calls: []call{s.sql("INSERT INTO note VALUES (" + serialSlot + ", " + keySlot + ", 'Counted again')")},
		want:  expect{words: []string{"1 row inserted."}},
	})
	harness.Equal(t, db.Value(t, "SELECT count(*) FROM note"), strconv.Itoa(s.calls-before))
	s.stop()

	far := b.sqlgate(t, db.distant(t), setup{writes: true}).start(t)
	b.alone(t, setting, farJob(far), &job{
		server: far, label: "Script of 1,000 INSERTs, 10 ms to the database", callers: 1, keys: itemCount,
		calls: []call{far.sql(strings.Repeat("INSERT INTO tally VALUES ("+keySlot+");", 1000))},
		want:  expect{mark: "1 row inserted.", count: 1000},
	})
}

func onEngine(kind testdb.Kind) func(*bench, *testing.T) {
	return func(b *bench, t *testing.T) {
		s := b.sqlgate(t, b.items(t, kind), setup{}).start(t)
		b.alone(t, engineName(kind), lookupJob(s), freeSQLJob(s), manyRowsJob(s))
	}
}

func (b *bench) stdio(t *testing.T) {
	db := b.items(t, testdb.Postgres)
	piped := lookupJob(b.sqlgate(t, db, setup{name: "sqlgate stdio", stdio: true}).start(t))
	served := lookupJob(b.sqlgate(t, db, setup{}).start(t))
	piped.callers, served.callers = 1, 1
	piped.label += ", over stdio"
	served.label += ", over HTTP"
	b.alone(t, "One caller", piped, served)
}

func (b *bench) sessionless(t *testing.T) {
	s := b.sqlgate(t, b.items(t, testdb.Postgres), setup{revision: sessionlessRevision}).start(t)
	b.alone(t, "Revision "+sessionlessRevision, lookupJob(s))
}

func (b *bench) crowd(t *testing.T) {
	j := lookupJob(b.sqlgate(t, b.items(t, testdb.Postgres), setup{}).start(t))
	j.callers = 1000
	b.alone(t, "1,000 callers", j)
}

// noise is how far past its bound a ratio of two timings may be.
const noise = 1.1

func (b *bench) tenfoldTables(t *testing.T) {
	few, many := b.sqlgate(t, b.tables(t, 2000), setup{}).start(t), b.sqlgate(t, b.tables(t, 20_000), setup{}).start(t)
	grow := func(label string, small, large *job) {
		f := measure(t, *runTime/2, small, large)
		b.bounds = append(b.bounds, growth(label+": 2,000 and 20,000 tables", "ms", f[0].value, f[1].value, 10*noise))
	}
	grow("Detail", detailJob(few, 2000), detailJob(many, 20_000))
	grow("Find a column", columnJob(few, 2000), columnJob(many, 20_000))
	grow("Detail just after DDL", afterDDL(t, detailJob(few, 2000), firstTable, "code"), afterDDL(t, detailJob(many, 20_000), firstTable, "code"))
}

// manyTools calls the same tool on both sides, as a user who may see all the others.
func (b *bench) manyTools(t *testing.T) {
	db := b.items(t, testdb.Postgres)
	one := b.sqlgate(t, db, setup{}).start(t)
	many := b.sqlgate(t, db, setup{name: "sqlgate with 1,000 tools", moreTools: 999, morePools: 199}).start(t)
	many.ask(t, call{}, listed(1000)) // a tool is listed only if its pool is served
	f := measure(t, *runTime, lookupJob(one), lookupJob(many))
	b.bounds = append(b.bounds,
		growth("Custom tool, elapsed time for each call: 1 tool and pool, and 1,000 tools in 200 pools", "µs", 1e6/f[0].value, 1e6/f[1].value, noise))
}

// listed expects a list of so many custom tools.
func listed(tools int) expect { return expect{mark: `"name":"lookup`, count: tools} }

func (b *bench) toolList(t *testing.T) {
	db, sizes := b.items(t, testdb.Postgres), []int{10, 100, 1000}
	var jobs []*job
	for _, n := range sizes {
		s := b.sqlgate(t, db, setup{moreTools: n - 1}).start(t)
		jobs = append(jobs, &job{server: s, label: fmt.Sprintf("List of %d tools", n), callers: 1, calls: []call{{}}, want: listed(n)})
	}
	f := measure(t, *runTime/2, jobs...)
	perByte := func(f figure) float64 { return f.value * 1e6 / float64(f.replyBytes) }
	for i := range len(sizes) - 1 {
		label := fmt.Sprintf("`tools/list`, time for each byte: %d and %s tools", sizes[i], number(float64(sizes[i+1])))
		b.bounds = append(b.bounds, growth(label, "ns", perByte(f[i]), perByte(f[i+1]), noise))
	}
}

func (b *bench) listTokens(t *testing.T) {
	const limit = 450
	db := b.newDatabase(t, testdb.Postgres, func(*testdb.DB) {})
	var counts []float64
	for _, with := range []setup{{builtInOnly: true}, {builtInOnly: true, writes: true, morePools: 199}} {
		list := b.sqlgate(t, db, with).start(t).ask(t, call{}, expect{mark: `"inputSchema"`, count: 3})
		counts = append(counts, countTokens(t, list))
	}
	b.bounds = append(b.bounds, bound{
		label: "The three built-in tools in `tools/list`: 1 read-only pool, and 200 writable", unit: "tokens",
		small: counts[0], large: counts[1], limit: fmt.Sprint(limit, " tokens"), met: max(counts[0], counts[1]) <= limit,
	})
}
