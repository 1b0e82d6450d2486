package result

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"sqlgate/internal/engine"
)

func text(s string) engine.Value   { return engine.Value{Kind: engine.Text, Data: []byte(s)} }
func number(s string) engine.Value { return engine.Value{Kind: engine.Number, Data: []byte(s)} }

// query writes one result whose columns are named c0, c1 and so on.
func query(w *Writer, width int, rows ...[]engine.Value) {
	columns := make([]engine.Column, width)
	for i := range columns {
		columns[i] = engine.Column{Name: fmt.Sprint("c", i), Type: "t"}
	}
	w.Columns(columns)
	for _, row := range rows {
		if !w.Row(row) {
			break
		}
	}
	w.Done("SELECT", -1)
}

func TestCSV(t *testing.T) {
	w := NewWriter(CSV, 10, 1000, 5)
	query(w, 6, []engine.Value{{}, text(""), text(`a,"b"`), text(" x"), {Kind: engine.Binary, Data: []byte{0, 255}}, number("1.50")})
	query(w, 1)
	query(w, 1, []engine.Value{text("truncated: not so")}, []engine.Value{text("no rows selected")}, []engine.Value{{}})
	w.Notice("NOTICE: hello")
	w.Done("CREATE TABLE", -1)
	w.Columns([]engine.Column{{Name: "id"}})
	w.Row([]engine.Value{number("7")})
	w.Done("DELETE", 1)
	want := []string{
		"c0,c1,c2,c3,c4,c5\n" + `,"","a,""b"""," x",0x00ff,1.50` + "\n",
		"c0\nno rows selected",
		"c0\n\"truncated: not so\"\n\"no rows selected\"\n\n",
		"Table created.",
		"1 row deleted.\nid\n7\n",
		"NOTICE: hello",
	}
	if diff := cmp.Diff(want, w.Blocks()); diff != "" {
		t.Error(diff)
	}
}

func TestJSONNumbers(t *testing.T) {
	for in, want := range map[string]string{
		"9007199254740991": `9007199254740991`, "9007199254740995": `"9007199254740995"`, "-12.50": `-12.50`,
		"98765432109876543210.50": `"98765432109876543210.50"`, "0.30000000000000004": `0.30000000000000004`,
		"0.30000000000000005": `"0.30000000000000005"`, "1e+300": `1e+300`, "1e400": `"1e400"`, "1e-400": `"1e-400"`,
		"NaN": `"NaN"`, "-Infinity": `"-Infinity"`, "007": `"007"`,
	} {
		w := NewWriter(JSON, 0, 0, 1)
		query(w, 1, []engine.Value{number(in)})
		if got := w.Blocks()[0]; got != `{"results":[{"columns":[{"name":"c0","type":"t"}],"rows":[[`+want+`]],"truncated":false}]}` {
			t.Errorf("%s: got %s, want the value %s", in, got, want)
		}
	}
}

func TestOnlyMissingRowsAreMarked(t *testing.T) {
	row := []engine.Value{number("1")}
	for n, marked := range map[int]bool{2: false, 3: true} {
		w := NewWriter(CSV, 2, 0, 1)
		query(w, 1, [][]engine.Value{row, row, row}[:n]...)
		if got := w.Blocks()[0]; !strings.HasPrefix(got, "c0\n1\n1\n") || strings.Contains(got, "truncated: ") != marked {
			t.Errorf("%d rows: %q", n, got)
		}
	}
}

func TestLongValueIsCutAndShortOnesStay(t *testing.T) {
	w := NewWriter(CSV, 0, 1000, 1)
	query(w, 3, []engine.Value{number("12345"), text(strings.Repeat("é", 5000)), text("2024-07-01")})
	got := w.Blocks()[0]
	if len(got) > 1000 || !utf8.ValidString(got) || !strings.Contains(got, "\n12345,éé") || !strings.Contains(got, "é,2024-07-01\ntruncated: long values") {
		t.Errorf("%d bytes: %s", len(got), got)
	}
}

func TestOutcomesSurviveTheByteLimit(t *testing.T) {
	w := NewWriter(CSV, 0, 1000, 5001)
	for range 5000 {
		w.Done("INSERT", 1)
	}
	w.Done("UPDATE", 3)
	if diff := cmp.Diff([]string{"Statements 1 to 5000, each: 1 row inserted.", "3 rows updated."}, w.Blocks()); diff != "" {
		t.Error(diff)
	}
}

func TestManyResultsKeepToTheByteLimit(t *testing.T) {
	for _, format := range []Format{CSV, JSON} {
		script, procedure := NewWriter(format, 0, 5000, 3000), NewWriter(format, 0, 5000, 1)
		for range 3000 {
			query(script, 1, []engine.Value{text(strings.Repeat("x", 50))})
			procedure.Columns([]engine.Column{{Name: "c"}})
		}
		procedure.Done("CALL", -1)
		for _, w := range []*Writer{script, procedure} {
			if got := strings.Join(w.Blocks(), ""); len(got) > 5000 || !strings.Contains(got, "not even the header fits") {
				t.Errorf("%d bytes: %.6000s", len(got), got)
			}
		}
	}
}

// Whatever the values and the limit, an independent reader gets back a prefix of the rows, and is told if it is not all.
func TestRepliesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOfN(rapid.RuneFrom([]rune("a ,\"\n\\é😀\x00<")), 0, 40, -1)
		cells := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 1, 60).Draw(t, "rows")
		limit, format := rapid.IntRange(1000, 3000).Draw(t, "limit"), rapid.SampledFrom([]Format{CSV, JSON}).Draw(t, "format")
		var rows [][]engine.Value
		for _, r := range cells {
			rows = append(rows, []engine.Value{text(r[0]), text(r[1])})
		}
		w := NewWriter(format, 0, limit, 1)
		query(w, 2, rows...)
		reply := w.Blocks()[0]

		var got [][]string
		var cut bool
		var err error
		if format == CSV {
			var body string
			body, _, cut = strings.Cut(reply, "truncated: ")
			got, err = csv.NewReader(strings.NewReader(strings.TrimPrefix(body, "c0,c1\n"))).ReadAll()
		} else {
			var parsed struct {
				Results []struct {
					Rows      [][]string
					Truncated bool
				}
			}
			if err = json.Unmarshal([]byte(reply), &parsed); err == nil {
				got, cut = parsed.Results[0].Rows, parsed.Results[0].Truncated
			}
		}
		if err != nil || len(reply) > limit || cut != (len(got) < len(cells)) || !cmp.Equal(got, cells[:len(got)]) {
			t.Fatalf("%v in %d bytes: %s", err, len(reply), reply)
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	row := []engine.Value{number("1234"), text("For Those About To Rock"), text("Young, Young, Johnson"), number("343719"), number("0.99"), text("2024-03-10 02:30:00")}
	rows := make([][]engine.Value, 1000)
	for i := range rows {
		rows[i] = row
	}
	b.ReportAllocs()
	for b.Loop() {
		w := NewWriter(CSV, 0, 0, 1)
		query(w, len(row), rows...)
		w.Blocks()
	}
}
