package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sqlgate/internal/testdb"
)

func TestListingOverTheLimit(t *testing.T) {
	db := testdb.New(t, testdb.SQLite)
	db.Exec(t, manyTables(200), `CREATE VIEW v AS SELECT 1`)
	c := connect(t, db)
	truncated := regexp.MustCompile(`^-- truncated: (\d+) of 201 objects left out .* or use search$`)
	for _, detailed := range []bool{false, true} {
		full := c.describe(t, Request{Detailed: detailed})
		whole := strings.Split(full, "\n")
		if got := c.describe(t, Request{Detailed: detailed, MaxBytes: len(full)}); got != full {
			t.Errorf("a reply that just fits was cut:\n%s", got)
		}
		rapid.Check(t, func(r *rapid.T) {
			limit := rapid.IntRange(800, len(full)-1).Draw(r, "limit")
			text := c.describe(t, Request{Detailed: detailed, MaxBytes: limit})
			lines := strings.Split(text, "\n")
			counts := slices.Index(lines, "-- schema main: 200 tables, 1 view")
			last := truncated.FindStringSubmatch(lines[len(lines)-1])
			if len(text) > limit || len(text) < limit-250 || counts < 0 || counts > 1 || last == nil {
				r.Fatalf("%d bytes:\n%s", len(text), text)
			}
			left, _ := strconv.Atoi(last[1])
			if shown := slices.Delete(lines[:len(lines)-1], counts, counts+1); !slices.Equal(shown, whole[:len(whole)-left]) {
				r.Fatalf("not the first whole objects:\n%s", text)
			}
		})
	}
}

func TestObjectOverTheLimit(t *testing.T) {
	db := testdb.New(t, testdb.SQLite)
	var columns, sums []string
	for i := range 300 {
		columns = append(columns, fmt.Sprintf("c%d INT NOT NULL DEFAULT 0 /* %s */", i, strings.Repeat("é", 100)))
		sums = append(sums, fmt.Sprintf("c%d", i))
	}
	db.Exec(t, `CREATE TABLE wide (`+strings.Join(columns, ",")+`, needle TEXT)`, `CREATE TABLE z (a)`,
		`CREATE VIEW long AS SELECT `+strings.Join(sums, " + ")+` AS total FROM wide`)
	c := connect(t, db)
	for limit, want := range map[int]string{
		50000: "é...', needle TEXT)\n-- shortened to fit: nullability",
		5000:  "c299 INT, needle TEXT)\n-- shortened to fit: only columns",
		2500:  "c299, needle)\n-- shortened to fit: only names",
		1000:  " more columns)\n-- shortened to fit: only its start",
	} {
		text := c.describe(t, Request{Detailed: true, Objects: "wide", MaxBytes: limit})
		if has(t, text, "\nTABLE wide (c0", want); len(text) > limit {
			t.Errorf("%d bytes, over %d", len(text), limit)
		}
	}
	has(t, c.describe(t, Request{Detailed: true, Objects: "long", MaxBytes: 1000}), "VIEW long (total) AS SELECT c0 + c1", "...\n-- shortened")
	has(t, c.describe(t, Request{Detailed: true, MaxBytes: 9000}), "\nTABLE wide (", "\nTABLE z (a)", "\nVIEW long (")
	has(t, c.describe(t, Request{Search: "needle", MaxBytes: 50000}), "needle TEXT, ... 296 more columns)")

	rapid.Check(t, func(r *rapid.T) {
		req := Request{
			Detailed: rapid.Bool().Draw(r, "detailed"),
			Objects:  rapid.SampledFrom([]string{"", "wide", "long,z,missing"}).Draw(r, "objects"),
			Search:   rapid.SampledFrom([]string{"", "", "needle", "wide total", "éé", "?"}).Draw(r, "search"),
			MaxBytes: rapid.IntRange(1, 60000).Draw(r, "limit"),
		}
		text := c.describe(t, req)
		if len(text) > req.MaxBytes || !utf8.ValidString(text) || req.Search != "" && tokens(text) > 2000 {
			r.Fatalf("%d bytes:\n%s", len(text), text)
		}
	})
}

func TestReferrersAreBounded(t *testing.T) {
	db := testdb.New(t, testdb.SQLite)
	ddl := []string{`CREATE TABLE hub (id INT PRIMARY KEY)`}
	for i := range 200 {
		ddl = append(ddl, fmt.Sprintf(`CREATE TABLE spoke%03d (hub_id REFERENCES hub)`, i))
	}
	db.Exec(t, ddl...)
	c := connect(t, db)
	has(t, c.detail(t, "hub"), "\n-- referenced by: spoke000(hub_id), spoke001(hub_id), ", "spoke199(hub_id)")
	has(t, c.describe(t, Request{Detailed: true, Objects: "hub", MaxBytes: 6000}), "spoke082(hub_id), ... 117 more")
}
