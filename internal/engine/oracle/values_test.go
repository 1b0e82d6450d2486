package oracle

import (
	"errors"
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

func raw(hex string) string { return string(unhex(strings.ReplaceAll(hex, " ", ""))) }

func selectOne(t *testing.T, s *server, c col, value string) (*sink, engine.Conn, error) {
	c.name, c.size = "C", 22
	s.script = map[string]reply{"FROM t": {result: result{columns: []col{c, varchar("NEXT")}, rows: [][]string{{value, "x"}, {"", "y"}}}}}
	conn, out := s.begin(t, engine.Txn{}), new(sink)
	_, err := conn.Exec(t.Context(), statement(t, "SELECT * FROM t"), out)
	return out, conn, err
}

// The bytes are in Oracle's internal formats.
func TestValues(t *testing.T) {
	const zoned, seconds = "TIMESTAMP WITH TIME ZONE", "INTERVAL DAY TO SECOND"
	for _, test := range []struct {
		col
		value, typeName, want string
		is                    engine.ValueKind
	}{
		{col{kind: typeNumber}, raw("c8 5b 08 14 5d 37 4b 0a 60"), "NUMBER", "9007199254740995", engine.Number},
		{col{kind: typeNumber}, raw("ca 63 4d 37 21 0b 63 4d 37 21 0b 33"), "NUMBER", "98765432109876543210.5", engine.Number},
		{col{kind: typeNumber}, raw("3f 60 66"), "NUMBER", "-0.05", engine.Number},
		{col{kind: typeNumber}, raw("c3 02"), "NUMBER", "10000", engine.Number},
		{col{kind: typeNumber}, raw("80"), "NUMBER", "0", engine.Number},
		{col{kind: typeFloat}, raw("bd cc cc cd"), "BINARY_FLOAT", "0.1", engine.Number},
		{col{kind: typeFloat}, raw("ff c0 00 00"), "BINARY_FLOAT", "NaN", engine.Number},
		{col{kind: typeDouble}, raw("00 0f ff ff ff ff ff ff"), "BINARY_DOUBLE", "-Infinity", engine.Number},
		{col{kind: typeBoolean}, raw("01 01"), "BOOLEAN", "true", engine.Bool},
		{col{kind: typeVarchar}, "é😀", "VARCHAR2", "é😀", engine.Text},
		{col{kind: typeVarchar, national: true}, raw("65e5 d83d de00"), "NVARCHAR2", "日😀", engine.Text},
		{col{kind: typeLong}, "long", "LONG", "long", engine.Text},
		{col{kind: typeClob}, raw("00e9 0061"), "CLOB", "éa", engine.Text},
		{col{kind: typeClob}, emptyLOB, "CLOB", "", engine.Text},
		{col{kind: typeBlob}, emptyLOB, "BLOB", "0x", engine.Binary},
		{col{kind: typeRaw}, raw("00 ff 80"), "RAW", "0x00ff80", engine.Binary},
		{col{kind: typeBlob}, raw("00 ff 80"), "BLOB", "0x00ff80", engine.Binary},
		{col{kind: typeBlob, flags: 0x400}, `{"n":9007199254740995}`, "JSON", `{"n":9007199254740995}`, engine.Text},
		{col{kind: typeVector}, raw("db 00 0012 02 00000002 0000000000000000 bdcccccd 403fffff"), "VECTOR", "[0.1,-1.5]", engine.Text},
		{col{kind: typeVector}, raw("db 00 0012 04 00000002 0000000000000000 7f 80"), "VECTOR", "[127,-128]", engine.Text},
		{col{kind: typeDate}, raw("78 7c 07 01 01 01 01"), "DATE", "2024-07-01", engine.Text},
		{col{kind: typeDate}, raw("78 7c 07 01 0e 0f 10"), "DATE", "2024-07-01 13:14:15", engine.Text},
		{col{kind: typeDate}, raw("73 64 02 1d 01 01 01"), "DATE", "1500-02-29", engine.Text},
		{col{kind: typeDate}, raw("35 58 01 01 01 01 01"), "DATE", "-4712-01-01", engine.Text},
		{col{kind: typeTimestamp}, raw("78 7c 03 0a 03 1f 01 0001e078"), "TIMESTAMP", "2024-03-10 02:30:00.000123", engine.Text},
		{col{kind: typeTimestamp}, raw("78 7c 03 0a 01 01 01"), "TIMESTAMP", "2024-03-10 00:00:00", engine.Text},
		{col{kind: typeLocal}, raw("78 7c 03 0a 03 1f 01"), "TIMESTAMP WITH LOCAL TIME ZONE", "2024-03-10 02:30:00+09:00", engine.Text},
		{col{kind: typeZoned}, raw("78 7c 03 0a 07 01 01 1dcd6500 11 1e"), zoned, "2024-03-10 02:30:00.5-03:30", engine.Text},
		{col{kind: typeZoned}, raw("78 7c 03 0a 07 01 01 00000000 14 3c"), zoned, "2024-03-10 06:00:00+00:00", engine.Text},
		// New York: by UTC, then both 01:30s of the night on which its clocks go back.
		{col{kind: typeZoned}, raw("78 7c 07 01 11 01 01 00000000 81 90"), zoned, "2024-07-01 12:00:00-04:00", engine.Text},
		{col{kind: typeZoned}, raw("78 7c 0b 03 02 1f 01 00000000 81 93"), zoned, "2024-11-03 01:30:00-04:00", engine.Text},
		{col{kind: typeZoned}, raw("78 7c 0b 03 02 1f 01 00000000 81 91"), zoned, "2024-11-03 01:30:00-05:00", engine.Text},
		// A region that the driver does not know.
		{col{kind: typeZoned}, raw("78 7c 07 01 11 01 01 00000000 fe 90"), zoned, "2024-07-01 16:00:00+00:00", engine.Text},
		{col{kind: typeMonths}, raw("7fffffff 3a"), "INTERVAL YEAR TO MONTH", "-01-02", engine.Text},
		{col{kind: typeSeconds}, raw("80000001 3e 3f 40 80000005"), seconds, "+01 02:03:04.000000005", engine.Text},
		{col{kind: typeSeconds}, raw("80000000 3c 3c 3c 62329b00"), seconds, "-00 00:00:00.5", engine.Text},
	} {
		t.Run(test.typeName+" "+test.want, func(t *testing.T) {
			out, _, err := selectOne(t, &server{zone: "+09:00"}, test.col, test.value)
			must(t, err)
			same(t, out.lines, []string{"C " + test.typeName + "|NEXT VARCHAR2", test.want + "|x", "NULL|y"})
			same(t, out.kinds[0], test.is)
		})
	}
}

func TestUnreadableValues(t *testing.T) {
	for _, test := range []struct {
		col
		value, instead string
	}{
		{col{kind: typeObject, object: "XMLTYPE"}, "", "XMLSERIALIZE(CONTENT C AS CLOB)"},
		{col{kind: typeObject, object: "SDO_GEOMETRY"}, "", "SDO_UTIL.TO_WKTGEOMETRY(C)"},
		{col{kind: typeObject, object: "ADDRESS_T"}, "", "JSON_ARRAY(C RETURNING CLOB)"},
		{col{kind: typeJSON}, "", "JSON_SERIALIZE(C RETURNING CLOB)"},
		{col{kind: typeBlob, flags: 0x400}, raw("ff 4a 5a 01"), "JSON_SERIALIZE(C RETURNING CLOB)"},
		{col{kind: typeVector}, raw("db 01 0012 05 00000008 0000000000000000 ff"), "VECTOR_SERIALIZE(C RETURNING CLOB)"},
		{col{kind: typeFile}, "", "TO_BLOB(C)"},
		{col{kind: typeVarchar}, "caf\xe9", "ASCIISTR(C)"},
		{col{kind: typeLocal}, "", "CAST(C AS TIMESTAMP WITH TIME ZONE)"},
		{col{kind: typeZoned}, raw("78 7c 07 01 11 01 01 00000000 fe 91"), "TO_CHAR(C)"},
	} {
		t.Run(test.instead, func(t *testing.T) {
			out, _, err := selectOne(t, &server{zone: "Europe/Paris"}, test.col, test.value)
			if e := engineError(t, err); !strings.Contains(e.Hint, test.instead) || !strings.HasPrefix(e.Message, "Column C ") || out.rows > 0 {
				t.Errorf("got %+v after %d rows", e, out.rows)
			}
		})
	}
}

func TestDriverPanic(t *testing.T) {
	_, c, err := selectOne(t, new(server), col{kind: typeDouble}, "short")
	if _, ok := errors.AsType[*sqldb.PanicError](err); !ok {
		t.Errorf("got %v, want a PanicError", err)
	}
	must(t, c.End(t.Context(), false))
	same(t, c.Reusable(), false)
}

func TestCursorInRow(t *testing.T) {
	nested := &result{columns: []col{varchar("S"), {name: "N", kind: typeNumber, size: 22}, {name: "D", kind: typeDate, size: 7}}}
	for range nestedRows + 1 { // the last row comes in a fetch of its own
		nested.rows = append(nested.rows, []string{`a"b`, "", raw("78 7c 07 01 01 01 01")})
	}
	nested.rows[nestedRows][1] = raw("c1 03")
	s := &server{script: map[string]reply{"CURSOR": {result: result{columns: []col{{name: "C", kind: typeCursor, size: 5}}, rows: [][]string{{""}, {""}}, nested: nested}}}}
	c := s.begin(t, engine.Txn{})
	lines, err := run(t, c, "SELECT CURSOR(SELECT * FROM u) c FROM t")
	must(t, err)
	want := "[" + strings.Repeat(`{"S":"a\"b","N":null,"D":"2024-07-01"},`, nestedRows) + `{"S":"a\"b","N":2,"D":"2024-07-01"}]`
	same(t, lines, []string{"C CURSOR", want, want})
	s.take()
	must(t, c.End(t.Context(), false))
	same(t, s.take()[0].binds, []string{"0 open"})
}
