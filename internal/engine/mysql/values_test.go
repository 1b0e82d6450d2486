package mysql

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/testdb"
)

// ownClient runs script in the server's own command-line client.
func ownClient(t *testing.T, db *testdb.DB, script string) (string, error) {
	t.Helper()
	host, port, _ := net.SplitHostPort(db.Addr())
	config, err := parseURL(db.Target())
	must(t, err)
	cmd := testdb.Command(t, string(db.Kind), "--no-defaults", "--batch", "--raw", "--skip-column-names", "--binary-as-hex",
		"--default-character-set=utf8mb4", "--host="+host, "--port="+port, "--user="+config.User, db.Name)
	cmd.Env = append(cmd.Env, "MYSQL_PWD="+config.Passwd)
	cmd.Stdin = strings.NewReader(script)
	out, err := cmd.CombinedOutput()
	return strings.TrimSuffix(string(out), "\n"), err
}

func TestColumnValues(t *testing.T) {
	cases := []struct {
		column, literal, want string
		kind                  engine.ValueKind
		client                string // where the server's own client differs
	}{
		{"BIGINT", "-9223372036854775808", "-9223372036854775808", engine.Number, ""},
		{"BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615", engine.Number, ""},
		{"INT UNSIGNED", "4294967295", "4294967295", engine.Number, ""},
		{"MEDIUMINT", "-8388608", "-8388608", engine.Number, ""},
		{"TINYINT(1)", "2", "2", engine.Number, ""},
		{"INT(5) ZEROFILL", "42", "42", engine.Number, "00042"},
		{"DECIMAL(6,2) ZEROFILL", "0.5", "0.50", engine.Number, "0000.50"},
		{"DECIMAL(22,2)", "98765432109876543210.50", "98765432109876543210.50", engine.Number, ""},
		{"FLOAT", "12345.67", "12345.67", engine.Number, "12345.7"},
		{"DOUBLE", "0.1e0 + 0.2e0", "0.30000000000000004", engine.Number, ""},
		{"DOUBLE", "1.5e300", "1.5e+300", engine.Number, "1.5e300"},
		{"YEAR", "2155", "2155", engine.Number, ""},
		{"BIT(9)", "257", "0x0101", engine.Binary, ""},
		{"DATE", "'0000-00-00'", "0000-00-00", engine.Text, ""},
		{"DATE", "'2024-00-05'", "2024-00-05", engine.Text, ""},
		{"DATETIME(3)", "'0000-00-00'", "0000-00-00 00:00:00.000", engine.Text, ""},
		{"DATETIME", "'2024-07-01'", "2024-07-01 00:00:00", engine.Text, ""},
		{"DATETIME(6)", "'2024-03-10 02:30:00.000123'", "2024-03-10 02:30:00.000123", engine.Text, ""},
		{"TIMESTAMP(2) NULL", "'2024-03-10 02:30:00.5'", "2024-03-10 02:30:00.50", engine.Text, ""},
		{"TIME(1)", "'-838:59:58.5'", "-838:59:58.5", engine.Text, ""},
		{"TIME", "'00:00:00'", "00:00:00", engine.Text, ""},
		{"JSON", `'{"n": 9007199254740995}'`, `{"n": 9007199254740995}`, engine.Text, ""},
		{"VARCHAR(9) CHARSET latin1", "'é'", "é", engine.Text, ""},
		{"TEXT COLLATE utf8mb4_bin", "'😀'", "😀", engine.Text, ""},
		{"VARCHAR(9)", "''", "", engine.Text, ""},
		{"ENUM('a','b')", "'b'", "b", engine.Text, ""},
		{"SET('a','b')", "'b,a'", "a,b", engine.Text, ""},
		{"BLOB", "X'000180'", "0x000180", engine.Binary, ""},
		{"POINT", "POINT(0, 2)", "0x00000000010100000000000000000000000000000000000040", engine.Binary, ""},
		{"INT", "NULL", "NULL", engine.Null, ""},
	}
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		var columns, literals []string
		for i, tc := range cases {
			columns, literals = append(columns, "c"+strconv.Itoa(i)+" "+tc.column), append(literals, tc.literal)
		}
		c := connect(t, db)
		c.run("SET sql_mode = ''; CREATE TABLE v (" + strings.Join(columns, ", ") + "); INSERT INTO v VALUES (" + strings.Join(literals, ", ") + ")")
		out, err := ownClient(t, db, "SELECT * FROM v")
		must(t, err)
		own := strings.Split(out, "\t")
		for i, tc := range cases {
			query := "SELECT c" + strconv.Itoa(i) + " FROM v"
			if r := c.run(query); r.String() != tc.want || r.kinds[0] != tc.kind {
				t.Errorf("%s: got %q of kind %d, want %q of kind %d", tc.column, r, r.kinds[0], tc.want, tc.kind)
			}
			if own[i] != tc.want && own[i] != tc.client {
				t.Errorf("%s: the server's client shows %q, and we expect %q", tc.column, own[i], tc.want)
			}
			text, inner := new(reply), c.conn.(*conn)
			inner.awaitTidy(nil)
			_, err := inner.link.Query(t.Context(), sqldb.Request{SQL: query}, text)
			if err != nil || text.String() != tc.want && tc.column != "FLOAT" {
				t.Errorf("%s in the text protocol: got %q, %v; want %q", tc.column, text, err, tc.want)
			}
		}
	})
}

// The binary protocol leaves it to the client to spell what an expression returns.
func TestExpressionsReadAsInTheServersClient(t *testing.T) {
	expressions := []string{
		"9007199254740995", "CAST(18446744073709551615 AS UNSIGNED)", "~0", "1/3", "-0.5", "1e0/3", "ROUND(2.567e0, 2)", "PI() + 0e0", "AVG(id)", "SUM(id)",
		`JSON_UNQUOTE(JSON_EXTRACT('{"k":"plain"}','$.k'))`, `JSON_OBJECT('k', 'é')`, "GROUP_CONCAT(id)", "'5%s ? :a $1 &x'", "NULL", "1 = 1",
		"FROM_UNIXTIME(1.5e0)", "FROM_UNIXTIME('1.25')", "SEC_TO_TIME(1.5e0)", "SEC_TO_TIME('3600.25')", "MAKETIME(1, 2, 3.5e0)",
		"STR_TO_DATE('2024-01-02 03:04:05.5', '%Y-%m-%d %H:%i:%s.%f')", "STR_TO_DATE('2024-01-02', CONCAT('%Y-%m-%d', LEFT(MAX(id), 0)))",
		"TIMEDIFF('2024-01-02 00:00:00.5', '2024-02-01 00:00:00')", "ADDTIME('2024-01-02 00:00:00', '1:00:00.25')", "TIME(CONCAT('1:2:3.', MAX(id)))",
		"'2024-01-31' + INTERVAL 1 MONTH", "DATE '2024-01-31' + INTERVAL 1.5 SECOND", "TIMESTAMP(CONCAT('2024-01-02 1:2:3.', MAX(id)))",
		"CONVERT_TZ(CONCAT('2024-01-02 1:2:3.', MAX(id)), '+00:00', '+01:00')", "COALESCE(DATE '2024-01-02', TIMESTAMP '2024-01-02 01:02:03.5')",
		"GREATEST(DATE '2024-01-02', '2024-01-03 01:02:03.5')", "LAST_DAY('2024-02-03')", "UNIX_TIMESTAMP('2024-01-02 01:02:03.5')", "TIME '100:00:00'",
	}
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		out, err := ownClient(t, db, "SELECT "+strings.Join(expressions, ", ")+" FROM t")
		if err != nil {
			t.Fatal(out)
		}
		c := connect(t, db)
		for i, want := range strings.Split(out, "\t") {
			c.expect("SELECT "+expressions[i]+", COUNT(*) FROM t", want+",10")
		}
		for _, show := range []string{"DESCRIBE t", "SHOW CREATE TABLE t", "SHOW TABLES"} {
			want, err := ownClient(t, db, show)
			must(t, err)
			if got := c.run(show).String(); strings.ReplaceAll(got, ";", "\n") != strings.ReplaceAll(want, "\t", ",") {
				t.Errorf("%s: got %q, want %q", show, got, want)
			}
		}
	})
}

func TestVectorIsBinary(t *testing.T) {
	connect(t, testdb.New(t, testdb.MySQL)).expect("SELECT STRING_TO_VECTOR('[1]')", "0x0000803f")
}

func TestColumns(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		got := connect(t, db).run("SELECT CAST(1e15 AS UNSIGNED) AS x, note AS x FROM t WHERE id = 0").results[0]
		if len(got) != 2 || got[0] != (engine.Column{Name: "x", Type: "BIGINT UNSIGNED"}) || got[1] != (engine.Column{Name: "x", Type: "VARCHAR"}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestBinds(t *testing.T) {
	number := func(s string) engine.Arg { return engine.Arg{Type: engine.ArgNumber, Value: s} }
	custom := func(name, s string) engine.Arg { return engine.Arg{Type: engine.ArgCustom, TypeName: name, Value: s} }
	cases := []struct {
		arg       engine.Arg
		sql, want string
	}{
		{engine.Arg{Value: `'; DROP TABLE t; -- \😀`}, ":v", `'; DROP TABLE t; -- \😀`},
		{engine.Arg{}, ":v, :V IS NULL", ",0"},
		{engine.Arg{Type: engine.ArgDate, Null: true}, ":v IS NULL", "1"},
		{number("9007199254740995"), ":v, :v = 9007199254740996", "9007199254740995,0"},
		{number("18446744073709551615"), ":v", "18446744073709551615"},
		{number("-98765432109876543210.50"), ":v, :v + 0.01", "-98765432109876543210.50,-98765432109876543210.49"},
		{number("0.000000000000000000000000000001"), ":v", "0.000000000000000000000000000001"},
		{number("2"), "id FROM t ORDER BY id LIMIT :v OFFSET :v", "3;4"},
		{number("2.5"), "id FROM t WHERE id < :v", "1;2"},
		{engine.Arg{Type: engine.ArgFloat, Value: "0.30000000000000004"}, ":v", "0.30000000000000004"},
		{engine.Arg{Type: engine.ArgFloat, TypeName: "BINARY_FLOAT", Value: "0.1"}, ":v, :v = CAST(0.1 AS FLOAT)", "0.1,1"},
		{engine.Arg{Type: engine.ArgDate, Value: "2024-07-01"}, ":v, :v + INTERVAL 1 DAY", "2024-07-01,2024-07-02"},
		{engine.Arg{Type: engine.ArgTimestamp, Value: "2024-03-10 02:30:00.000123"}, ":v", "2024-03-10 02:30:00.000123"},
		{engine.Arg{Type: engine.ArgTimestamp, Value: "2024-03-10 02:30:00"}, ":v", "2024-03-10 02:30:00"},
		{engine.Arg{Type: engine.ArgTimestampTZ, Value: "2024-03-10 02:30:00.000123+14:00"}, ":v", "2024-03-09 15:30:00.000123"},
		{engine.Arg{Type: engine.ArgTimestampTZ, Value: "1950-01-01 00:00:00+01:00"}, ":v", "1950-01-01 02:00:00"},
		{engine.Arg{Type: engine.ArgBinary, Value: "\x00\xff\x80"}, ":v", "0x00ff80"},
		{engine.Arg{Type: engine.ArgJSON, Value: `{"n": 9007199254740995}`}, ":v, JSON_EXTRACT(:v, '$.n')", `{"n": 9007199254740995},9007199254740995`},
		{engine.Arg{Value: "12:00:00.5"}, "COUNT(*) FROM (SELECT TIME '12:00:00.5' AS at) x WHERE at = :v", "1"},
		{engine.Arg{Value: "9007199254740995"}, "COUNT(*) FROM (SELECT 9007199254740995 AS n) x WHERE n = :v", "1"},
		{number("9007199254740995"), "COALESCE(:v, 1), :v * 1, CONCAT(:v)", "9007199254740995,9007199254740995,9007199254740995"},
		{number("1.25"), "id * :v, COALESCE(:v, id) FROM t WHERE id = 1", "1.25,1.25"},
		{engine.Arg{Type: engine.ArgFloat, Value: "1.25"}, "id * :v, COALESCE(:v, id) FROM t WHERE id = 1", "1.25,1.25"},
		{engine.Arg{Type: engine.ArgXML, Value: "<a>é</a>"}, "ExtractValue(:v, '/a')", "é"},
		{custom("boolean", "true"), ":v", "1"},
		{custom("bigint unsigned", "18446744073709551615"), ":v", "18446744073709551615"},
		{custom("time", "12:00:00.5"), ":v", "12:00:00.500000"},
		{custom("varchar(3)", "abcd"), ":v", "abcd"},
	}
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		must(t, c.conn.(*conn).run(t.Context(), "SET time_zone = '+03:00'"))
		for _, tc := range cases {
			c.args = map[string]engine.Arg{"v": tc.arg}
			c.expect("SELECT "+tc.sql, tc.want)
			c.expect("SELECT "+tc.sql, tc.want) // as a kept statement
		}
		for _, arg := range []engine.Arg{
			number(strings.Repeat("7", 66)), {Type: engine.ArgFloat, Value: "NaN"}, custom("int", "7x"), custom("bool", "7"),
			{Type: engine.ArgTimestamp, Value: "2024-03-10 02:30:00.0000007"},
		} {
			c.args = map[string]engine.Arg{"v": arg}
			if e := c.refused("SELECT :v", codeBadValue); !strings.Contains(e.Message, ":v") || strings.Contains(e.Message, "7") {
				t.Errorf("%q must name the variable and not its value", e.Message)
			}
		}
		c.args = nil
		c.refused("SELECT ?", codeBadValue)
	})
}

func TestBindsUseIndexes(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE k (n DECIMAL(30,2) UNIQUE, d DATETIME UNIQUE, b VARBINARY(9) UNIQUE, s VARCHAR(9) UNIQUE)",
			"INSERT INTO k SELECT 98765432109876543210.50 + id, '2024-01-01' + INTERVAL id DAY, CHAR(id), id FROM t")
		c := connect(t, db)
		for column, arg := range map[string]engine.Arg{
			"n": {Type: engine.ArgNumber, Value: "98765432109876543211.5"},
			"d": {Type: engine.ArgTimestampTZ, Value: "2024-01-02 01:00:00+01:00"},
			"b": {Type: engine.ArgBinary, Value: "\x01"},
			"s": {Value: "1"},
		} {
			c.args = map[string]engine.Arg{"v": arg}
			c.expect("SELECT s FROM k WHERE "+column+" = :v", "1")
			c.action = engine.Explain
			if plan := c.run("SELECT * FROM k WHERE " + column + " = :v").String(); !strings.Contains(plan, "const") && !strings.Contains(plan, "fetched before") {
				t.Errorf("%s: the plan is %s", column, plan)
			}
			c.action = engine.Run
		}
	})
}

func TestBindsInABlock(t *testing.T) {
	c := connect(t, testdb.New(t, testdb.MariaDB))
	c.args = map[string]engine.Arg{"n": {Type: engine.ArgNumber, Value: "1.50"}, "s": {Value: "x"}}
	c.expect("BEGIN NOT ATOMIC DECLARE d DECIMAL(4,2) DEFAULT :n; IF :n > 1 THEN SELECT d; END IF; SELECT :s; END", "1.50;x")
}
