package schema

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// oracleRows are scripted, in the shape that Oracle's catalog files select: no
// Oracle server runs here. They prove the joins that Go does, and not the SQL.
func oracleRows() map[string]string {
	return map[string]string{
		"session": `Oracle 19.3.0.0.0|+00:00|HR|`,
		"schemas": "HR|0\nSALES|0\nPUBLIC|0",
		"objects": `HR"SUMS|HR|SUMS|MATERIALIZED VIEW|1||
			HR"PAY|HR|PAY|PACKAGE|1||
			HR"EMP|HR|EMP|TABLE|1||
			HR"SUMS|HR|SUMS|TABLE|1||
			HR"DBTOOLS$MCP_LOG|HR|DBTOOLS$MCP_LOG|TABLE|1||
			SALES"Dept|SALES|Dept|TABLE|0||
			PUBLIC"D|PUBLIC|D|SYNONYM|1|SALES|Dept
			PUBLIC"CLOSED|PUBLIC|CLOSED|SYNONYM|1|SALES|HIDDEN`,
		"columns": `HR"EMP|2|DEPT|NUMBER(4)||0|||DEFAULT ON NULL|10 
			HR"EMP|1|ID|NUMBER||1||||"HR"."ISEQ$$_1".nextval
			HR"EMP|3|NAME|VARCHAR2(20 CHAR)||0|||DEFAULT|null
			HR"SUMS|1|N|NUMBER||0|||DEFAULT|
			SALES"Dept|1|NO|NUMBER(4)||1|||DEFAULT|`,
		"keys": `HR"EMP|cHR"FK|FOREIGN KEY|ON DELETE CASCADE|||0||||cSALES"PK|
			HR"EMP|cHR"FK2|FOREIGN KEY||||0||||cSALES"HIDDEN_PK|
			SALES"Dept|cSALES"PK|PRIMARY KEY||||0|||||
			HR"EMP|cHR"CK|CHECK||1||0|||||dept > 0
			HR"EMP|cHR"FK|||1|DEPT|0|||||
			HR"EMP|cHR"FK2|||1|ID|0|||||
			SALES"Dept|cSALES"PK|||1|NO|0|||||
			SALES"Dept|iSALES"PK|UNIQUE||||0|||||
			HR"EMP|iHR"IX|INDEX||||0|||||
			SALES"Dept|iSALES"PK|||1|NO|0|||||
			HR"EMP|iHR"IX|||1|SYS_NC00004$|1|||||
			HR"EMP|iHR"IX|||1||0|||||UPPER("NAME")`,
		"routines": `HR"PAY|2|RESET|||||0
			HR"PAY|1|BONUS|||||0
			HR"PAY|1|BONUS|2|RATE|IN OUT|NUMBER|0
			HR"PAY|1|BONUS|1|WHO|IN|NUMBER|1
			HR"PAY|1|BONUS|0||OUT|NUMBER|0`,
		"facts": `HR"EMP||rows|107
			HR"EMP|ID|clause|GENERATED ALWAYS AS IDENTITY
			HR"EMP|NAME|comment|Family name
			HR"SUMS||query|SELECT COUNT(*) n -- all`,
		"optional": `HR"EMP|NAME|comment|DISPLAY=Name`,
	}
}

func describeOracle(t *testing.T, rows map[string]string, req Request) (text string, narrowedTo string) {
	t.Helper()
	files := os.DirFS("../engine/oracle/sql")
	names := map[string]string{}
	for name := range oracleRows() {
		sql, err := fs.ReadFile(files, "catalog/"+name+".sql")
		check(t, err)
		names[string(sql)] = name
	}
	q := func(sql string, args map[string]engine.Arg, row engine.RowFunc) error {
		statements, err := sqltext.Oracle.SplitBinds(sql)
		check(t, err)
		for _, s := range statements {
			for _, bind := range s.Binds {
				if _, ok := args[bind.Name]; !ok {
					t.Errorf("%s: no value for :%s", names[sql], bind.Name)
				}
			}
		}
		narrowedTo = args["in_names"].Value
		script, ok := rows[names[sql]]
		if !ok {
			return &engine.Error{Code: "ORA-00942", Message: "table or view does not exist"}
		}
		for line := range strings.SplitSeq(script, "\n") {
			var values []engine.Value
			for field := range strings.SplitSeq(strings.TrimLeft(line, "\t"), "|") {
				values = append(values, engine.Value{Kind: engine.ValueKind(min(len(field), 1)), Data: []byte(field)})
			}
			row(values)
		}
		return nil
	}
	text, err := NewReader(files).Describe(q, sqltext.Oracle, req)
	check(t, err)
	return text, narrowedTo
}

func TestOracleRowsAreJoined(t *testing.T) {
	rows := oracleRows()
	text, _ := describeOracle(t, rows, Request{Detailed: true})
	equal(t, text,
		`-- Oracle 19.3.0.0.0, time zone +00:00`,
		`TABLE EMP (ID NUMBER NOT NULL GENERATED ALWAYS AS IDENTITY, DEPT NUMBER(4) DEFAULT ON NULL 10 REFERENCES SALES."Dept"(NO) ON DELETE CASCADE, `+
			`NAME VARCHAR2(20 CHAR) COMMENT 'Family name; DISPLAY=Name', INDEX (UPPER("NAME") DESC), CHECK (dept > 0)) ROWS ~110`,
		`TABLE SALES."Dept" (NO NUMBER(4) PRIMARY KEY)`,
		`MATERIALIZED VIEW SUMS (N NUMBER) AS SELECT COUNT(*) n /* all */`,
		`PACKAGE PAY (BONUS(WHO NUMBER DEFAULT ..., RATE IN OUT NUMBER) RETURNS NUMBER, RESET())`,
		`SYNONYM D FOR SALES."Dept"`)

	delete(rows, "optional") // as on a server without annotations
	text, narrowedTo := describeOracle(t, rows, Request{Detailed: true, Objects: "d"})
	has(t, text, "\nSYNONYM D FOR SALES.\"Dept\"\nTABLE SALES.\"Dept\" (", "\n-- referenced by: EMP(DEPT)")
	equal(t, narrowedTo, ",D,Dept,")
}
