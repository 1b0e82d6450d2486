package enginetest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

func TestValues(t *testing.T) {
	const uuid = "0f8fad5b-d9cb-469f-a165-70867728950e"
	cases := []struct {
		on   engines
		sql  string
		want field
	}{
		{all, "NULL", field{}},
		{all &^ ora, "''", text("")},
		{all, `'a "b", c; é漢😀'`, text(`a "b", c; é漢😀`)},
		{all, "'5%s ? :a $1 &x'", text("5%s ? :a $1 &x")},
		{all, "'2024-07-01'", text("2024-07-01")},

		{all, "9007199254740995", number("9007199254740995")},
		{all, "-9223372036854775807", number("-9223372036854775807")},
		{all, "0.5", number("0.5")},
		{all, "-0.25", number("-0.25")},
		{my, "CAST(18446744073709551615 AS UNSIGNED)", number("18446744073709551615")},
		{pg | my, "CAST('98765432109876543210.50' AS DECIMAL(22,2))", number("98765432109876543210.50")},
		{ora, "CAST(98765432109876543210.51 AS DECIMAL(22,2))", number("98765432109876543210.51")},
		{lite | my, "1e-1 + 2e-1", number("0.30000000000000004")},
		{pg, "0.1::float8 + 0.2::float8", number("0.30000000000000004")},
		{ora, "0.1d + 0.2d", number("0.30000000000000004")},
		{pg, "0.1::real", number("0.1")},
		{my, "CAST(0.1 AS FLOAT)", number("0.1")},
		{ora, "0.1f", number("0.1")},
		{pg, "'NaN'::float8", number("NaN")},
		{pg, "'-Infinity'::float8", number("-Infinity")},
		{lite, "9e999", number("Infinity")},
		{lite, "-9e999", number("-Infinity")},
		{ora, "BINARY_DOUBLE_NAN", number("NaN")},
		{ora, "-BINARY_DOUBLE_INFINITY", number("-Infinity")},

		{servers, "TIMESTAMP '2024-03-10 02:30:00.000123'", text("2024-03-10 02:30:00.000123")},
		{pg | my, "TIMESTAMP '2024-03-10 02:30:00'", text("2024-03-10 02:30:00")},
		{pg | my, "DATE '2024-07-01'", text("2024-07-01")},
		{pg | my, "DATE '0001-01-01'", text("0001-01-01")},
		{pg | my, "TIME '23:59:58'", text("23:59:58")},
		{ora, "TO_DATE('2024-07-01 13:14:15', 'YYYY-MM-DD HH24:MI:SS')", text("2024-07-01 13:14:15")},
		{ora, "TIMESTAMP '2024-03-10 02:30:00.000123 +05:30'", text("2024-03-10 02:30:00.000123+05:30")},
		{pg, "'infinity'::timestamptz", text("infinity")},
		{pg, "INTERVAL '1 day 2 hours'", text("1 day 02:00:00")},
		{my, "CAST('-838:59:59' AS TIME)", text("-838:59:59")},

		{pg, "true", field{engine.Bool, "true"}},
		{pg, "false", field{engine.Bool, "false"}},
		{lite | my, "x'00ff80'", binary("\x00\xff\x80")},
		{pg, `'\x00ff80'::bytea`, binary("\x00\xff\x80")},
		{ora, "HEXTORAW('00ff80')", binary("\x00\xff\x80")},
		{ora, "TO_BLOB(HEXTORAW('00ff80'))", binary("\x00\xff\x80")},
		{ora, "TO_CLOB('é')", text("é")},

		{pg, "'" + uuid + "'::uuid", text(uuid)},
		{pg, "ARRAY['" + uuid + "'::uuid, NULL]", text("{" + uuid + ",NULL}")},
		{pg, "int4range(1, 5)", text("[1,5)")},
		{pg, `'{"n":9007199254740995}'::jsonb`, text(`{"n": 9007199254740995}`)},
		{my, `JSON_UNQUOTE(JSON_EXTRACT('{"k":"plain"}','$.k'))`, text("plain")},
		{my, `JSON_OBJECT('n', 9007199254740995)`, text(`{"n": 9007199254740995}`)},
	}
	each(t, all, func(f *fixture) {
		for _, c := range cases {
			if f.is&c.on == 0 {
				continue
			}
			f.equal(c.sql, f.only(f.call(reading(), "SELECT "+c.sql+" FROM t WHERE id = 1")), c.want)
			// A driver may use another protocol for a statement with a bind.
			one := bound("id", engine.Arg{Type: engine.ArgNumber, TypeName: "NUMBER", Value: "1"})
			f.equal(c.sql+", with a bind", f.only(f.call(reading(), "SELECT "+c.sql+" FROM t WHERE id = :id", one)), c.want)
		}
		f.equal("connections opened", f.opened, 1)
	})
}

// A process has one zone, so this runs the tests of values again in another.
func TestValuesEastOfGreenwich(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^(TestValues|TestArgs)$")
	cmd.Env = append(os.Environ(), zoneVariable+"=Asia/Tokyo")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSessionKeepsItsOwnZone(t *testing.T) {
	each(t, pg|my, func(f *fixture) {
		got := f.value(writing(), f.pick(by{
			pg: "SET TIME ZONE 'Asia/Kolkata'; SELECT to_timestamp(1719792000)",
			my: "SET time_zone = '+05:30'; SELECT FROM_UNIXTIME(1719792000)",
		}))
		f.equal("midnight UTC in India", got, f.pick(by{pg: "2024-07-01 05:30:00+05:30", my: "2024-07-01 05:30:00"}))
	})
}

func TestColumns(t *testing.T) {
	each(t, all, func(f *fixture) {
		columns := func(out *output) (names, types []string) {
			f.equal("results", len(out.results), 1)
			for _, c := range out.results[0] {
				names, types = append(names, strings.ToLower(c.Name)), append(types, strings.ToLower(c.Type))
			}
			return names, types
		}
		out := f.call(reading(), "SELECT 10 AS x, 20 AS x, 30 AS a FROM t WHERE id = 1")
		names, _ := columns(out)
		f.equal("names", names, []string{"x", "x", "a"})
		f.equal("rows", out.rows, [][]field{{number("10"), number("20"), number("30")}})

		out = f.call(reading(), "SELECT id, note FROM t WHERE id = 0")
		names, types := columns(out)
		f.equal("names with no rows", names, []string{"id", "note"})
		if !strings.HasPrefix(types[0], f.pick(by{all &^ ora: "int", ora: "number"})) || !strings.Contains(types[1], "char") {
			f.Errorf("the types of int and varchar are %q", types)
		}
	})
}

func TestRowTooLarge(t *testing.T) {
	each(t, all, func(f *fixture) {
		if f.is == ora {
			f.create(`CREATE FUNCTION repeat(s VARCHAR2, n NUMBER) RETURN CLOB AS c CLOB; BEGIN
				DBMS_LOB.CREATETEMPORARY(c, TRUE);
				FOR i IN 1 .. n / 10000 LOOP DBMS_LOB.WRITEAPPEND(c, 10000, RPAD(s, 10000, s)); END LOOP;
				RETURN c; END;`)
		}
		megabytes := func(n string) string {
			return f.pick(by{lite: "printf('%.*c', " + n + "000000, 'x')", servers: "repeat('x', " + n + "000000)"})
		}
		f.equal("length of a large value", len(f.value(reading(), "SELECT "+megabytes("3")+" FROM t WHERE id = 1")), 3000000)

		for _, list := range []string{megabytes("9"), megabytes("5") + ", " + megabytes("5")} {
			out, err := f.try(f.Context(), writing(), "UPDATE t SET note = 'new'; SELECT "+list+" FROM t")
			if !errors.Is(err, engine.ErrRowTooLarge) || len(out.rows) > 0 {
				f.Errorf("%s: got %d rows and %v", list, len(out.rows), err)
			}
			f.equal("rows changed by the failed call", f.changedRows(), "0")
		}
	})
}
