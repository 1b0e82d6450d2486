package enginetest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

// Each value goes into a column of its type and must come back the same.
func TestArgs(t *testing.T) {
	const hostile = `it's "x" \' \\ :v ? $1 -- é漢😀 '); DROP TABLE t; /*`
	var (
		long    = strings.Repeat("é, long ", 10000)
		varchar = by{all: "varchar(200)"}
		clob    = by{lite | pg: "text", my: "longtext", ora: "CLOB"}
		integer = by{all &^ ora: "bigint", ora: "NUMBER(19)"}
		double  = by{all &^ ora: "double precision", ora: "BINARY_DOUBLE"}
		blob    = by{lite | ora: "blob", my: "longblob", pg: "bytea"}
		zoned   = by{lite: "text", pg: "timestamptz", my: "timestamp(6) NULL", ora: "TIMESTAMP WITH TIME ZONE"}
		instant = by{ // the test servers' zone is UTC
			lite | ora: "2024-03-10 02:30:00.000123+05:30", pg: "2024-03-09 21:00:00.000123+00", my: "2024-03-09 21:00:00.000123",
		}
	)
	cases := []struct {
		typeName string
		family   engine.ArgType
		value    string
		column   by
		shown    by   // if not the value itself
		unequal  bool // some engine has no = for the type
	}{
		{typeName: "VARCHAR2", value: hostile, column: varchar},
		{typeName: "VARCHAR2", value: "", column: by{all &^ ora: "varchar(9)"}},
		{typeName: "NVARCHAR2", value: hostile, column: by{all &^ ora: "varchar(200)", ora: "NVARCHAR2(200)"}},
		{typeName: "CHAR", value: "ab", column: by{all: "char(2)"}},
		{typeName: "NCHAR", value: "éb", column: by{all: "nchar(2)"}},
		{typeName: "CLOB", value: long, column: clob, unequal: true},
		{typeName: "NCLOB", value: long, column: clob, unequal: true},
		{typeName: "SMALLINT", family: engine.ArgNumber, value: "-7", column: by{all: "smallint"}},
		{typeName: "INTEGER", family: engine.ArgNumber, value: "9007199254740995", column: integer},
		{typeName: "NUMBER", family: engine.ArgNumber, value: "-98765432109876543210987654321.0123456", column: by{lite: "text", servers: "decimal(36,7)"}},
		{typeName: "NUMBER", family: engine.ArgNumber, value: "0.5", column: by{all: "decimal(2,1)"}},
		{typeName: "FLOAT", family: engine.ArgFloat, value: "1.5", column: double},
		{typeName: "BINARY_FLOAT", family: engine.ArgFloat, value: "0.25", column: by{lite | pg: "real", my: "float", ora: "BINARY_FLOAT"}},
		{typeName: "BINARY_DOUBLE", family: engine.ArgFloat, value: "0.30000000000000004", column: double},
		{typeName: "BINARY_DOUBLE", family: engine.ArgFloat, value: "-Infinity", column: by{lite | pg: "double precision", ora: "BINARY_DOUBLE"}},
		{typeName: "DATE", family: engine.ArgDate, value: "2024-07-01", column: by{all: "date"}},
		{typeName: "TIMESTAMP", family: engine.ArgTimestamp, value: "2024-03-10 02:30:00.000123", column: by{all &^ my: "timestamp", my: "datetime(6)"}},
		{typeName: "TIMESTAMP_WITH_TZ", family: engine.ArgTimestampTZ, value: instant[lite|ora], column: zoned, shown: instant},
		{typeName: "TIMESTAMP_WITH_LOCAL_TZ", family: engine.ArgTimestampTZ, value: instant[lite|ora], column: zoned, shown: instant},
		{typeName: "RAW", family: engine.ArgBinary, value: "\x00\xff'\\", column: by{lite: "blob", pg: "bytea", my: "varbinary(9)", ora: "RAW(9)"}},
		{typeName: "BLOB", family: engine.ArgBinary, value: strings.Repeat("\x00\xff\x80", 30000), column: blob, unequal: true},
		{typeName: "JSON", family: engine.ArgJSON, value: `9007199254740995`, column: by{lite: "text", pg: "jsonb", my: "json"}, unequal: true},
		{typeName: "JSON", family: engine.ArgJSON, value: `{"k": "é"}`, column: by{lite: "text", pg: "jsonb", my: "json", ora: "CLOB"}, unequal: true},
		{typeName: "XMLTYPE", family: engine.ArgXML, value: "<a>é</a>", column: by{lite | my: "text", pg: "xml"}, unequal: true},
		{typeName: "uuid", family: engine.ArgCustom, value: "0f8fad5b-d9cb-469f-a165-70867728950e", column: by{lite: "char(36)", pg | maria: "uuid"}},
		{typeName: "DECIMAL(5,2)", family: engine.ArgCustom, value: "1.25", column: by{all &^ ora: "decimal(5,2)"}},
	}
	each(t, all, func(f *fixture) {
		for i, c := range cases {
			if f.pick(c.column) == "" {
				continue
			}
			table := fmt.Sprint("a", i)
			f.db.Exec(f, "CREATE TABLE "+table+" (id int, v "+f.pick(c.column)+")")
			arg := engine.Arg{Type: c.family, TypeName: c.typeName, Value: c.value}
			f.call(writing(), "INSERT INTO "+table+" VALUES (1, :v)", bound("v", arg))
			f.call(writing(), "INSERT INTO "+table+" VALUES (2, :v)", bound("v", engine.Arg{Type: c.family, TypeName: c.typeName, Null: true}))

			rows := f.call(writing(), "SELECT v FROM "+table+" ORDER BY id").rows
			f.equal(c.typeName, rows[0][0].Text, cmp.Or(f.pick(c.shown), c.value))
			f.equal("kinds of a value and NULL of "+c.typeName, []bool{rows[0][0].Kind == engine.Null, rows[1][0].Kind == engine.Null}, []bool{false, true})
			if !c.unequal {
				f.equal("rows equal to the "+c.typeName, f.value(writing(), "SELECT count(*) FROM "+table+" WHERE v = :v", bound("v", arg)), "1")
			}
		}
	})
}

func TestBindsRepeatInAnyCase(t *testing.T) {
	each(t, all, func(f *fixture) {
		for _, id := range []string{"3", "4"} { // the second time, the statement may be prepared
			arg := bound("id", engine.Arg{Type: engine.ArgNumber, TypeName: "NUMBER", Value: id})
			out := f.call(reading(), "SELECT id, '--', ':id' FROM t /* :id ? */ WHERE id >= :id AND id-1 <= :ID-1", arg)
			f.equal("rows", out.rows, [][]field{{number(id), text("--"), text(":id")}})
		}
	})
}

// Compared as doubles, neighbours this large are equal.
func TestBoundNumberComparesExactly(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.create("CREATE TABLE big (n decimal(19))", "INSERT INTO big VALUES (9007199254740992)", "INSERT INTO big VALUES (9007199254740993)")
		arg := bound("n", engine.Arg{Type: engine.ArgNumber, TypeName: "NUMBER", Value: "9007199254740993"})
		f.equal("the match", f.value(reading(), "SELECT n FROM big WHERE n = :n", arg), "9007199254740993")
	})
}

func TestBindsInBlocks(t *testing.T) {
	each(t, servers, func(f *fixture) {
		f.create(f.pick(by{
			pg:  "CREATE PROCEDURE mark(s varchar) LANGUAGE sql AS 'UPDATE t SET note = s WHERE id <= 2'",
			my:  "CREATE PROCEDURE mark(s varchar(9)) UPDATE t SET note = s WHERE id <= 2",
			ora: "CREATE PROCEDURE mark(s VARCHAR2) AS BEGIN UPDATE t SET note = s WHERE id <= 2; END;",
		}))
		arg := bound("s", engine.Arg{TypeName: "VARCHAR2", Value: "new"})
		f.call(writing(), "CALL mark(:s)", arg)
		f.equal("rows changed by the procedure", f.changedRows(), "2")

		const body = "BEGIN UPDATE t SET note = :s WHERE note <> :s; END"
		if block := f.pick(by{pg: "DO $$ " + body + " $$", ora: body + ";"}); block != "" {
			f.call(writing(), block, arg)
			f.equal("rows changed by the block", f.changedRows(), "10")
		}
	})
}

func TestPreparedStatementFollowsTheSchema(t *testing.T) {
	each(t, all, func(f *fixture) {
		arg := bound("id", engine.Arg{Type: engine.ArgNumber, TypeName: "NUMBER", Value: "1"})
		f.call(reading(), "SELECT * FROM t WHERE id = :id", arg)
		f.create("ALTER TABLE t ADD extra int DEFAULT 7")
		f.equal("rows", f.call(reading(), "SELECT * FROM t WHERE id = :id", arg).rows, [][]field{{number("1"), text("old"), number("7")}})
	})
}
