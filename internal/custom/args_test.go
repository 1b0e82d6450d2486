package custom

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"sqlgate/internal/engine"
)

func ofType(t testing.TB, name string) *Tool {
	return valid(t, declaring(fmt.Sprintf(`"name": "v", "type": %q`, name)))
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		types   string
		family  engine.ArgType
		values  map[string]string
		refused []string
	}{
		{
			"CHAR NCHAR VARCHAR2 NVARCHAR2 CLOB NCLOB", engine.ArgText,
			map[string]string{`" a'; -- "`: " a'; -- ", `""`: "", `12.50`: "12.50", `true`: "true", `"null"`: "null"},
			[]string{`{}`, `["a"]`},
		},
		{
			"NUMBER FLOAT", engine.ArgNumber,
			map[string]string{
				`98765432109876543210.50`: "98765432109876543210.50", `" -007.10"`: "-7.10", `1E3`: "1000", `-1.5e-3`: "-0.0015",
				`"+.5"`: "0.5", `-0`: "0", `12.345e1`: "123.45",
			},
			[]string{`"1,000"`, `""`, `"."`, `"0x10"`, `"1e"`, `"--1"`, `"NaN"`, `true`, `1e999999999`, `1e-5000`, `"1 OR 1"`},
		},
		{
			"INTEGER SMALLINT", engine.ArgNumber,
			map[string]string{`9007199254740995`: "9007199254740995", `"-3.0"`: "-3", `1.5e1`: "15"},
			[]string{`1.5`, `"1e-1"`},
		},
		{
			"BINARY_FLOAT BINARY_DOUBLE", engine.ArgFloat,
			map[string]string{`0.1`: "0.1", `"1e30"`: "1e+30", `"nan"`: "NaN", `"Infinity"`: "Infinity", `"-inf"`: "-Infinity"},
			[]string{`1e999`, `"x"`},
		},
		{
			"DATE", engine.ArgDate,
			map[string]string{`"2024-02-29"`: "2024-02-29"},
			[]string{`"2023-02-29"`, `"01/02/2024"`, `"2024-07-01T10:00:00Z"`, `"0000-01-01"`, `20240701`},
		},
		{
			"TIMESTAMP", engine.ArgTimestamp,
			map[string]string{
				`"2024-03-10T02:30:00.000123"`: "2024-03-10 02:30:00.000123", `"2024-03-10 02:30"`: "2024-03-10 02:30:00",
				`"2024-03-10"`: "2024-03-10 00:00:00", `"2024-03-10T02:30:00Z"`: "2024-03-10 02:30:00", `"2024-03-10T02:30:00+09:00"`: "2024-03-10 02:30:00",
			},
			[]string{`"2024-03-10T24:00:00"`, `"2024-13-10T02:30:00"`, `"now"`},
		},
		{
			"TIMESTAMP_WITH_TZ TIMESTAMP_WITH_LOCAL_TZ", engine.ArgTimestampTZ,
			map[string]string{
				`"2024-03-10T02:30:00.5Z"`: "2024-03-10 02:30:00.5+00:00", `"2024-03-10 02:30:00-0330"`: "2024-03-10 02:30:00-03:30",
				`"2024-03-10 02:30:00+02"`: "2024-03-10 02:30:00+02:00",
			},
			[]string{`"2024-03-10T02:30:00"`, `"2024-03-10T02:30:00+25:00"`},
		},
		{"RAW", engine.ArgBinary, map[string]string{`"00FF80"`: "\x00\xff\x80", `"0x00ff"`: "\x00\xff"}, []string{`"0"`, `"zz"`}},
		{"BLOB", engine.ArgBinary, map[string]string{`"AP+A"`: "\x00\xff\x80", `"AA=="`: "\x00", `"AA"`: "\x00"}, []string{`"a b!"`}},
		{
			"JSON", engine.ArgJSON,
			map[string]string{`"{\"n\": 9007199254740995}"`: `{"n": 9007199254740995}`, `[9007199254740995]`: "[9007199254740995]"},
			[]string{`"{n}"`},
		},
		{"XMLTYPE", engine.ArgXML, map[string]string{`"<a/>"`: "<a/>"}, []string{`{}`}},
		{`uuid hr.Address_t numeric(10,2) "Mood"[]`, engine.ArgCustom, map[string]string{`"x"`: "x", `1`: "1"}, []string{`{}`}},
	} {
		for name := range strings.FieldsSeq(c.types) {
			tool := ofType(t, name)
			for given, value := range c.values {
				args, err := tool.Args([]byte(`{"v": `+given+` }`), "")
				if want := (engine.Arg{Type: c.family, TypeName: name, Value: value}); args["v"] != want {
					t.Errorf("%s %s: got %+v, %v", name, given, args["v"], err)
				}
			}
			for _, given := range c.refused {
				_, err := tool.Args([]byte(`{"v": `+given+`}`), "")
				if want := `variable "v" must be ` + tool.variables[0].form.expected; err == nil || err.Error() != want {
					t.Errorf("%s %s: got %v", name, given, err)
				}
			}
		}
	}
}

func TestTypeNames(t *testing.T) {
	for declared, want := range map[string]string{
		" number ": "NUMBER", "VARCHAR2(100 char)": "VARCHAR2", "Number(10, 2)": "NUMBER",
		"timestamp(6) with time zone": "TIMESTAMP_WITH_TZ", "double  precision": "double precision",
	} {
		if got := ofType(t, declared).NullArgs()["v"]; got.TypeName != want || !got.Null {
			t.Errorf("%q: got %+v", declared, got)
		}
	}
}

func TestDecimalIsExact(t *testing.T) {
	plain := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[+-]?[0-9]{1,45}(\.[0-9]{1,45})?([eE][+-]?[0-9]{1,2})?`).Draw(t, "text")
		got, ok := decimal(text)
		want, _ := new(big.Rat).SetString(text)
		if value, _ := new(big.Rat).SetString(got); !ok || !plain.MatchString(got) || value.Cmp(want) != 0 {
			t.Fatalf("got %q", got)
		}
	})
}

const threeVariables = `{"id": "a", "displayName": "a", "source": "SELECT :Day, :note, :n", "variables": [
	{"name": "Day", "type": "DATE", "description": "Which day."},
	{"name": "note", "type": "RAW", "required": false},
	{"name": "n", "type": "INTEGER", "default": "10"}]}`

func TestArgs(t *testing.T) {
	tool := valid(t, threeVariables)
	want := map[string]engine.Arg{
		"day":          {Type: engine.ArgDate, TypeName: "DATE", Value: "2024-07-01"},
		"note":         {Type: engine.ArgBinary, TypeName: "RAW", Null: true},
		"n":            {Type: engine.ArgNumber, TypeName: "INTEGER", Value: "10"},
		"current_user": {TypeName: "VARCHAR2", Value: "ann"},
	}
	for _, given := range []string{`{"Day": "2024-07-01"}`, `{"DAY": "2024-07-01", "note": null, "n": null}`} {
		got, err := tool.Args([]byte(given), "ann")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v %s", given, err, diff)
		}
	}
	for given, want := range map[string]string{
		``:                        `variable "Day" is required`,
		`null`:                    `variable "Day" is required`,
		`{"day": null}`:           `variable "Day" is required`,
		`{"n": 0.5}`:              "YYYY-MM-DD\nvariable \"n\" must be a whole number",
		`[1]`:                     "must be an object",
		`{"days": 1, "z": 1}`:     `unknown variable "days"; the variables are Day, note, n`,
		`{"day": 1, "DAY": 1}`:    "given twice",
		`{"Current_User": "bob"}`: "always the signed-in caller",
	} {
		if _, err := tool.Args([]byte(given), "ann"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", given, err, want)
		}
	}
}

func TestInputSchema(t *testing.T) {
	bare := valid(t, with(`"variables": []`))
	for got, want := range map[string]string{
		string(bare.InputSchema(nil)):           `{"type":"object","properties":{}}`,
		string(bare.InputSchema([]string{"a"})): `{"type":"object","properties":{"database":{"type":"string","enum":["a"]}}}`,
		string(valid(t, threeVariables).InputSchema([]string{"a", "b"})): `{"type":"object","properties":{` +
			`"database":{"type":"string","enum":["a","b"]},"variables":{"type":"object","properties":{` +
			`"Day":{"type":"string","format":"date","description":"Which day."},"n":{"type":"integer","default":10},` +
			`"note":{"type":"string","description":"(hex)"}},"required":["Day"]}},"required":["database","variables"]}`,
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		resolveSchema(t, []byte(got))
	}
}

func BenchmarkArgs(b *testing.B) {
	tool, given := ofType(b, "NUMBER"), []byte(`{"v": 42}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := tool.Args(given, "ann"); err != nil {
			b.Fatal(err)
		}
	}
}
