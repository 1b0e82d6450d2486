package oracle

import (
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/schema"
	"sqlgate/internal/sqltext"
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

func TestLiveCatalog(t *testing.T) {
	db := testdb.New(t, testdb.Oracle)
	db.Exec(t,
		"CREATE TABLE p (x NUMBER(4), y VARCHAR2(9 CHAR) DEFAULT 'a', PRIMARY KEY (x, y))",
		"CREATE TABLE c (n NUMBER(4) CHECK (n > 0), m VARCHAR2(9 CHAR), FOREIGN KEY (n, m) REFERENCES p (x, y))",
		"CREATE INDEX upper_m ON c (UPPER(m))",
		"CREATE VIEW v AS SELECT x + 41 AS z FROM p",
		"COMMENT ON TABLE p IS 'the parent'",
		"CREATE SYNONYM other_name FOR p",
		"CREATE PACKAGE pay AS FUNCTION bonus(who NUMBER) RETURN NUMBER; END;")
	c, err := connect(t, db.Target())
	must(t, err)
	var text string
	must(t, engine.Transact(t.Context(), c, sqltext.Oracle, &engine.Txn{ReadOnly: true}, func(q engine.Query) (err error) {
		text, err = schema.NewReader(Driver().SQL).Describe(q, sqltext.Oracle, schema.Request{Detailed: true, MaxBytes: 50000})
		return err
	}))
	holds(t, text, "VARCHAR2(9 CHAR)", "DEFAULT 'a'", "n > 0", "REFERENCES P", `UPPER("M")`, "x + 41", "the parent", "OTHER_NAME", "BONUS(WHO")
}

// The audit table has an identity column, so CREATE TABLE alone does not make it.
func TestLiveAuditRights(t *testing.T) {
	db := testdb.New(t, testdb.Oracle)
	sql, err := Driver().Script("audit_find.sql", engine.Fields{})
	must(t, err)
	for _, step := range []struct{ change, mayWrite string }{
		{"REVOKE UNLIMITED TABLESPACE FROM ", "0"},
		{"GRANT UNLIMITED TABLESPACE, CREATE TABLE TO ", "1"},
		{"REVOKE RESOURCE FROM ", "0"},
		{"GRANT CREATE SEQUENCE TO ", "1"},
	} {
		db.Admin().Exec(t, step.change+db.Name)
		same(t, db.Query(t, sql)[0][2], step.mayWrite)
	}
}
