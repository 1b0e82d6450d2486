package oracle

import (
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

// TestLive asks a real server what the double only assumes, beyond what the shared suite covers.
func TestLive(t *testing.T) {
	c, err := connect(t, testdb.New(t, testdb.Oracle).Target())
	must(t, err)
	must(t, c.Begin(t.Context(), &engine.Txn{}))
	cases := map[string]string{ // what the rows, notices or error must hold
		"DECLARE n NUMBER; BEGIN SELECT 1 INTO n FROM dual WHERE 1 = 0; END;":                   "ORA-01403",
		"CREATE PROCEDURE broken AS BEGIN nothing; END;":                                        "PLS-00201",
		"BEGIN FOR i IN 1 .. 9999 LOOP DBMS_OUTPUT.PUT_LINE('line ' || i); END LOOP; END;":      "line 9998\nnotice: line 9999",
		"BEGIN DBMS_OUTPUT.PUT_LINE('a'); DBMS_OUTPUT.PUT_LINE(RPAD('x', 32767, 'x')); END;":    strings.Repeat("x", 32767),
		"SELECT CURSOR(SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 150) c FROM dual":           `{"N":149},{"N":150}]`,
		"SELECT XMLTYPE('<a/>') x FROM dual":                                                    "Column X is an XMLTYPE",
		"SELECT XMLSERIALIZE(CONTENT XMLTYPE('<a/>') AS CLOB) x FROM dual":                      "\n<a/>",
		"SELECT CAST(NULL AS DATE), CAST(NULL AS TIMESTAMP), CAST(NULL AS NUMBER), 1 FROM dual": "NULL|NULL|NULL|1",
		"SELECT TIMESTAMP '2024-11-03 01:30:00 America/New_York EDT' FROM dual":                 "2024-11-03 01:30:00-04:00",
		"SELECT TIMESTAMP '2024-11-03 01:30:00 America/New_York EST' FROM dual":                 "2024-11-03 01:30:00-05:00",
		"SELECT text FROM all_views WHERE view_name = 'ALL_USERS'":                              "TEXT LONG\n",
		"DESC all_users": "USERNAME|NOT NULL|VARCHAR2(128)",
	}
	if c.(*conn).lockable { // 23ai
		cases[`SELECT JSON('{"n":9007199254740995}') j FROM dual`] = "J JSON\n" + `{"n":9007199254740995}`
		cases["SELECT TO_VECTOR('[0.5,-2]') v FROM dual"] = "V VECTOR\n[0.5,-2]"
	}
	for sql, want := range cases {
		lines, err := run(t, c, sql)
		if err != nil {
			lines = []string{err.Error()}
		}
		if got := strings.Join(lines, "\n"); !strings.Contains(got, want) {
			t.Errorf("%s\n got %.300q\nwant %.300q", sql, got, want)
		}
	}
}
