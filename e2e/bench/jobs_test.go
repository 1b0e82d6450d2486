package bench

import (
	"fmt"
	"testing"
)

const usualCallers = 16

// oneItem expects the item at keySlot, and no other.
func oneItem() expect { return expect{words: []string{"sku-" + keySlot}, mark: "sku-", count: 1} }

func lookupJob(s *server) *job {
	return &job{server: s, label: "Custom tool, one row", callers: usualCallers, calls: []call{s.lookup}, keys: itemCount, want: oneItem()}
}

func freeSQLJob(s *server) *job {
	j := lookupJob(s)
	j.label, j.calls = "Free SQL, one row, new text each call", []call{s.sql(lookupSQL + keySlot + " AND quantity < " + serialSlot)}
	return j
}

func manyRowsJob(s *server) *job {
	return &job{
		server: s, label: "1,000 rows of 6 columns", callers: usualCallers, keys: itemCount - 999,
		calls: []call{s.sql(selectItems + "id BETWEEN " + keySlot + " AND " + lastSlot + " ORDER BY id")},
		want:  expect{words: []string{"sku-" + keySlot, "sku-" + lastSlot}, mark: "sku-", count: 1000},
	}
}

// farJob is for a [database.distant].
func farJob(s *server) *job {
	j := freeSQLJob(s)
	j.label, j.callers, j.warmUp = "Free SQL, 10 ms to the database", 1, freeSQLJob(s)
	return j
}

func dhis2Job(s *server) *job {
	return &job{
		server: s, label: "Detail of DHIS2", callers: 1, calls: []call{s.detail},
		// The peers also describe sqlgate's audit table, if it is there yet.
		want: expect{words: []string{"aggregationtype"}, mark: s.tableMark, count: dhis2Tables, spare: 1},
	}
}

// detailJob describes all of [bench.tables].
func detailJob(s *server, tables int) *job {
	j := &job{
		server: s, label: "Detail of " + number(float64(tables)) + " tables", callers: 1,
		calls: []call{s.detail}, want: expect{mark: "metric_", count: tables},
	}
	if s.detailLike != nil {
		j.calls, j.want.count = nil, 1000
		for thousand := range tables / 1000 {
			j.calls = append(j.calls, s.detailLike(fmt.Sprintf("t%d%%", firstKey/1000+thousand)))
		}
	}
	return j
}

// columnJob asks which of [bench.tables] has a column. It is nil for a server that cannot tell.
func columnJob(s *server, tables int) *job {
	if s.findColumn == nil {
		return nil
	}
	return &job{
		server: s, label: "Find a column among " + number(float64(tables)) + " tables", callers: 1, keys: tables,
		calls: []call{s.findColumn("metric_" + keySlot)}, want: expect{words: []string{"metric_" + keySlot, "t" + keySlot}},
	}
}

// afterDDL has a column renamed before each call, so that no kept catalog can
// answer. A call that describes every table must show the new name.
func afterDDL(t *testing.T, j *job, table, column string) *job {
	t.Helper()
	session, name := j.db.Session(t), column
	j.label += ", just after DDL"
	j.before = func(serial int64) error {
		old := name
		name = fmt.Sprint(column, serial)
		_, err := session.ExecContext(t.Context(), fmt.Sprintf("ALTER TABLE %s RENAME %s TO %s", table, old, name))
		return err
	}
	if j.calls[0] == j.detail {
		j.want.words = append(j.want.words, column+serialSlot)
	}
	return j
}
