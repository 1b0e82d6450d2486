package oracle

import (
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqlgate/internal/engine"
)

var longText = strings.Repeat("é😀", 7000)

var bindTests = []struct {
	arg        engine.Arg
	sql, value string
}{
	{engine.Arg{TypeName: "VARCHAR2", Value: "it's é"}, ":1", "it's é"},
	{engine.Arg{TypeName: "VARCHAR2", Value: "x", Null: true}, ":1", ""},
	{engine.Arg{TypeName: "VARCHAR2", Value: longText}, ":1", "CLOB " + longText},
	{engine.Arg{TypeName: "NVARCHAR2", Value: "日本"}, ":1", "N 日本"},
	{engine.Arg{TypeName: "CLOB", Value: "a"}, "TO_CLOB(:1)", "a"},
	{engine.Arg{TypeName: "CLOB", Value: longText}, "TO_CLOB(:1)", "CLOB " + longText},
	{engine.Arg{TypeName: "NCLOB", Null: true}, "TO_NCLOB(:1)", "N "},
	{engine.Arg{TypeName: "NCLOB", Value: longText}, ":1", "CLOB " + longText},
	{engine.Arg{Type: engine.ArgNumber, Value: "-0.05"}, "TO_NUMBER(:1)", "-005E-2"},
	{engine.Arg{Type: engine.ArgNumber, Value: "9007199254740995"}, "TO_NUMBER(:1)", "9007199254740995"},
	{engine.Arg{Type: engine.ArgNumber, Null: true}, "TO_NUMBER(:1)", ""},
	{engine.Arg{Type: engine.ArgFloat, TypeName: "BINARY_DOUBLE", Value: "1.5e+300"}, "TO_BINARY_DOUBLE(:1)", "15E299"},
	{engine.Arg{Type: engine.ArgFloat, TypeName: "BINARY_FLOAT", Value: "-Infinity"}, "TO_BINARY_FLOAT(:1)", "-INF"},
	{engine.Arg{Type: engine.ArgFloat, TypeName: "FLOAT", Value: "0.1"}, "TO_NUMBER(:1)", "01E-1"},
	{engine.Arg{Type: engine.ArgDate, Value: "2024-07-01"}, "TO_DATE(:1, 'YYYY-MM-DD')", "2024-07-01"},
	{engine.Arg{Type: engine.ArgTimestamp, Value: "2024-03-10 02:30:00.000123"}, "TO_TIMESTAMP(:1, 'YYYY-MM-DD HH24:MI:SS.FF')", "2024-03-10 02:30:00.000123"},
	{engine.Arg{Type: engine.ArgTimestampTZ, Value: "2024-03-10 02:30:00-03:30"}, "TO_TIMESTAMP_TZ(:1, 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM')", "2024-03-10 02:30:00.0 -03:30"},
	{engine.Arg{Type: engine.ArgBinary, TypeName: "RAW", Value: "\x00\xff"}, ":1", "RAW \x00\xff"},
	{engine.Arg{Type: engine.ArgBinary, TypeName: "BLOB", Null: true}, "TO_BLOB(:1)", "RAW "},
	{engine.Arg{Type: engine.ArgBinary, TypeName: "BLOB", Value: longText}, ":1", "BLOB " + longText},
	{engine.Arg{Type: engine.ArgJSON, Value: `{"a":1}`}, ":1", `{"a":1}`},
	{engine.Arg{Type: engine.ArgXML, Value: "<a/>"}, "XMLTYPE(:1)", "<a/>"},
	{engine.Arg{Type: engine.ArgCustom, TypeName: "ROWID", Value: "AAAB"}, "CAST(:1 AS ROWID)", "AAAB"},
	{engine.Arg{Type: engine.ArgCustom, TypeName: "vector", Value: "[1]"}, "TO_VECTOR(:1)", "[1]"},
}

func TestBinds(t *testing.T) {
	s := new(server)
	c := s.begin(t, engine.Txn{})
	for _, test := range bindTests {
		for _, sql := range []string{"SELECT '--', :date, :DATE-1 FROM dual", "INSERT INTO t VALUES (:date, :date)", "BEGIN p(:date, :Date); END;"} {
			stmt := statement(t, sql)
			stmt.Args = map[string]engine.Arg{"date": test.arg}
			_, err := c.Exec(t.Context(), stmt, new(sink))
			must(t, err)
			first, second := stmt.Binds[0], stmt.Binds[1]
			sent := s.take()[0]
			same(t, sent.what, sql[:first.Start]+test.sql+sql[first.End:second.Start]+strings.Replace(test.sql, ":1", ":2", 1)+sql[second.End:])
			same(t, sent.binds, []string{test.value, test.value})
		}
	}
}

func TestNullXMLIsNotBound(t *testing.T) {
	stmt := statement(t, "INSERT INTO t VALUES (:x, :a)")
	stmt.Args = map[string]engine.Arg{"x": {Type: engine.ArgXML, Null: true}}
	r := render(stmt, dml, "")
	same(t, r.text, "INSERT INTO t VALUES (NULL, :1)")
	same(t, len(r.args), 1)
}

func TestWithoutPointKeepsTheValue(t *testing.T) {
	float := rapid.Map(rapid.Float64(), func(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) })
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.OneOf(rapid.StringMatching(`-?(0|[1-9]\d{0,30})(\.\d{1,30})?`), float).Draw(t, "number")
		want, _ := new(big.Rat).SetString(number)
		text := withoutPoint(number)
		if got, ok := new(big.Rat).SetString(text); !ok || got.Cmp(want) != 0 || strings.Contains(text, ".") {
			t.Fatalf("%s became %s", number, text)
		}
	})
}
