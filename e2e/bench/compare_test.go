package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sqlgate/internal/testdb"
)

const (
	firstTable    = "t100000"
	ordinaryLabel = "; Toolbox's default mode, DBHub read-only"
)

// everyone configures sqlgate and then the peers.
func (b *bench) everyone(t *testing.T, db *database, how tuning) []*server {
	t.Helper()
	return append([]*server{b.sqlgate(t, db, setup{})}, b.peers(t, db, how)...)
}

// contest is the same work on each server.
type contest struct {
	comparison
	sqlgate *server
}

// compare starts the servers and measures them.
func compare(t *testing.T, servers []*server, work func(*server) *job, goals target) contest {
	t.Helper()
	var jobs []*job
	for _, s := range servers {
		if j := work(s); j != nil {
			jobs = append(jobs, j)
			if s.start(t); s.name != "DBHub" {
				s.checkRefusal(t)
			}
		}
	}
	servers[0].ask(t, servers[0].sql("SELECT current_setting('clientcontext.oauth_sub')"), expect{words: []string{`\nuser0\n`}})
	n, d := rateRounds, *runTime
	if jobs[0].callers == 1 {
		n, d = rounds, d/2
	}
	figures := measureRounds(t, n, d, jobs...)
	for _, j := range jobs[1:] {
		j.stop()
	}
	return contest{comparison{jobs[0].label, jobs[0].unit(), figures, goals}, servers[0]}
}

func (b *bench) tool(t *testing.T) {
	b.compared(compare(t, b.everyone(t, b.items(t, testdb.Postgres), fastest), lookupJob, target{1, 2}).comparison)
}

func (b *bench) freeSQL(t *testing.T) {
	b.bothTunings(t, b.items(t, testdb.Postgres), freeSQLJob, target{1.4, 2})
}

func (b *bench) manyRows(t *testing.T) {
	b.compared(compare(t, b.everyone(t, b.items(t, testdb.Postgres), fastest), manyRowsJob, target{3.5, 6}).comparison)
}

func (b *bench) far(t *testing.T) {
	b.bothTunings(t, b.items(t, testdb.Postgres).distant(t), farJob, target{1.7, 2})
}

// bothTunings is for work in which the peers' round trips decide much.
func (b *bench) bothTunings(t *testing.T, db *database, work func(*server) *job, goals target) {
	t.Helper()
	first := compare(t, b.everyone(t, db, fastest), work, goals)
	first.sqlgate.stop()
	b.compared(first.comparison)
	if *peerList != "none" {
		second := compare(t, b.everyone(t, db, ordinary), work, goals)
		second.label += ordinaryLabel
		b.compared(second.comparison)
	}
}

func (b *bench) dhis2(t *testing.T) {
	b.schemaWork(t, b.dhis2Schema(t), dhis2Job, "dataelement", target{4, 10})
}

func (b *bench) detail(t *testing.T) {
	b.schemaWork(t, b.tables(t, 2000), func(s *server) *job { return detailJob(s, 2000) }, firstTable, target{8, 20})
}

func (b *bench) column(t *testing.T) {
	b.schemaWork(t, b.tables(t, 2000), func(s *server) *job { return columnJob(s, 2000) }, firstTable, target{30, 100})
}

// schemaWork also measures sqlgate when it must read the catalog again. The
// peers keep nothing, so their figures stand for both rows.
func (b *bench) schemaWork(t *testing.T, db *database, work func(*server) *job, table string, goals target) {
	t.Helper()
	kept := compare(t, b.everyone(t, db, ordinary), work, goals)
	b.compared(kept.comparison)
	j := afterDDL(t, work(kept.sqlgate), table, "code")
	b.compared(comparison{j.label, j.unit(), append(measure(t, *runTime/2, j), kept.figures[1:]...), target{}})
}

func (b *bench) rowTokens(t *testing.T) {
	db := b.chinook(t)
	want := expect{mark: "0.99", count: 100} // their price
	for _, row := range db.Query(t, "SELECT bytes FROM track WHERE track_id <= 100") {
		want.words = append(want.words, row[0])
	}
	b.tokens(t, db, "100 Chinook tracks", target{1.8, 2}, func(s *server) string {
		return s.ask(t, s.sql("SELECT * FROM track ORDER BY track_id LIMIT 100"), want)
	})
}

func (b *bench) schemaTokens(t *testing.T) {
	b.tokens(t, b.dhis2Schema(t), "Detail of DHIS2", target{3, 4}, func(s *server) string { return s.ask(t, s.detail, dhis2Job(s).want) })
}

func (b *bench) tokens(t *testing.T, db *database, label string, goals target, reply func(*server) string) {
	t.Helper()
	servers := b.everyone(t, db, ordinary)
	figures := make([]figure, len(servers))
	for i, s := range slices.Backward(servers) { // the peers first, while there is no audit table to describe
		figures[i] = figure{server: s.name, value: countTokens(t, reply(s.start(t)))}
	}
	b.compared(comparison{label, "tokens", figures, goals})
}

// startUp times as far as the first row, since sqlgate connects on first use and the peers at once.
func (b *bench) startUp(t *testing.T) {
	servers := b.everyone(t, b.items(t, testdb.Postgres), ordinary)
	runs := make([][]figure, len(servers))
	for range 1 + rounds {
		for i, s := range servers {
			began := time.Now()
			s.start(t).ask(t, s.lookup, oneItem())
			runs[i] = append(runs[i], figure{server: s.name, value: milliseconds(time.Since(began))})
			s.stop()
		}
	}
	var figures []figure
	for _, each := range runs {
		figures = append(figures, median(each[1:]))
	}
	b.compared(comparison{"Start, to the first row", "ms", figures, target{1.5, 3}})
}

func (b *bench) idleMemory(t *testing.T) {
	servers := b.everyone(t, b.items(t, testdb.Postgres), ordinary)
	for _, s := range servers {
		s.start(t).ask(t, s.lookup, oneItem())
	}
	idle := 8 * *runTime // Node is slow to give back what it took to start
	time.Sleep(idle)
	var figures []figure
	for _, s := range servers {
		figures = append(figures, figure{server: s.name, value: procMiB(t, fmt.Sprintf("/proc/%d/status", s.process.Pid()), "VmRSS")})
	}
	b.compared(comparison{fmt.Sprintf("Resident memory, %g s after one call", idle.Seconds()), "MiB", figures, target{2, 3}})
}
