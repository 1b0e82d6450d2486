package schema

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sqlgate/internal/testdb"
)

// sample loads a public schema.
func sample(tb testing.TB, name string) *testdb.DB {
	tb.Helper()
	if name == "chinook" {
		script := testdb.Shared(tb, "data/chinook/Chinook_Sqlite.sql")
		db := testdb.New(tb, testdb.SQLite)
		db.Load(tb, script)
		return db
	}
	script := testdb.Shared(tb, map[string]string{"pagila": "data/pagila/pagila-schema.sql", "dhis2": "data/dhis2/dhis2_base_schema.sql"}[name])
	db := testdb.New(tb, testdb.Postgres).Admin()
	if name == "dhis2" {
		db.Exec(tb, "CREATE DOMAIN geometry AS text") // for PostGIS's type
	}
	db.Load(tb, script)
	return db
}

// save writes a reply where a tokenizer can count it.
func save(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+".txt"), []byte(text), 0o600))
}

// TestSearchEvaluation asks each question of testdata/questions.csv as it stands. With -v it names
// the misses of the tuning half only, so that the other half stays a fair measure.
func TestSearchEvaluation(t *testing.T) {
	file, err := os.ReadFile("testdata/questions.csv")
	check(t, err)
	rows := csv.NewReader(strings.NewReader(string(file)))
	rows.Comment = '#'
	questions, err := rows.ReadAll()
	check(t, err)

	clients := map[string]*client{}
	asked, answered := map[string]int{}, map[string]int{}
	for i, q := range questions[1:] {
		half, database, question := q[0], q[1], q[2]
		if clients[database] == nil {
			clients[database] = connect(t, sample(t, database))
			save(t, database, clients[database].describe(t, Request{Detailed: true}))
		}
		reply := clients[database].describe(t, Request{Search: question, MaxBytes: 50000})
		save(t, half+"-"+database+"-"+strconv.Itoa(i+1), reply)
		missing := slices.DeleteFunc(strings.Fields(q[3]), func(table string) bool { return strings.Contains(reply, "\nTABLE "+table+" (") })
		for _, group := range []string{half, half + " " + database} {
			if asked[group]++; len(missing) == 0 {
				answered[group]++
			}
		}
		if len(missing) > 0 && half == "tune" {
			t.Logf("%q misses %v", question, missing)
		}
	}
	t.Logf("answered %v of %v", answered, asked)
	for _, half := range []string{"tune", "held"} {
		if answered[half]*10 < asked[half]*9 {
			t.Errorf("%s: %d of %d replies hold every table needed, want 90%%", half, answered[half], asked[half])
		}
	}
}
