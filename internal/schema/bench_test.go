package schema

import (
	"fmt"
	"strings"
	"testing"

	"sqlgate/internal/testdb"
)

// manyTables returns the DDL of tables t1 to tN, which form a tree by foreign keys.
func manyTables(n int) string { return someTables(1, n) }

func someTables(first, last int) string {
	var ddl strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintf(&ddl, `CREATE TABLE t%[1]d (id int PRIMARY KEY, parent_id int, code varchar(20) NOT NULL, title varchar(200),
			amount decimal(12,2) DEFAULT 0, created date, active int, metric_%[1]d int, FOREIGN KEY (parent_id) REFERENCES t%[2]d (id));`, i, max(1, i/2))
	}
	return ddl.String()
}

func benchmarkCalls(b *testing.B, db *testdb.DB, table, search string) {
	b.Helper()
	c := connect(b, db)
	for _, call := range []struct {
		name string
		req  Request
		cold bool
	}{
		{"first", Request{Detailed: true}, true},
		{"detail", Request{Detailed: true}, false},
		{"brief", Request{MaxBytes: 50000}, false},
		{"table", Request{Detailed: true, Objects: table, MaxBytes: 50000}, false},
		{"search", Request{Search: search, MaxBytes: 50000}, false},
	} {
		b.Run(call.name, func(b *testing.B) {
			b.ReportAllocs()
			text := c.describe(b, call.req)
			for b.Loop() {
				if call.cold {
					c.kept.Store(nil)
				}
				c.describe(b, call.req)
			}
			b.ReportMetric(float64(len(text)), "reply-B")
		})
	}
}

func BenchmarkDHIS2(b *testing.B) {
	benchmarkCalls(b, sample(b, "dhis2"), "dataelement", "data values by organisation unit and period")
}

func BenchmarkTables(b *testing.B) {
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.SQLite, testdb.MariaDB, testdb.MySQL} {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprintf("%s/%d", kind, n), func(b *testing.B) {
				db := testdb.New(b, kind)
				for first := 1; first < n; first += 250 {
					db.Exec(b, someTables(first, first+249))
				}
				if kind == testdb.Postgres {
					db.Admin().Exec(b, "VACUUM ANALYZE pg_class, pg_attribute, pg_constraint, pg_index, pg_type, pg_depend, pg_attrdef")
				}
				benchmarkCalls(b, db, "t1234", "metric_1234")
			})
		}
	}
}
