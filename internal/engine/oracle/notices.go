package oracle

import (
	"context"
	"database/sql/driver"
	_ "embed" // the fixed statements
	"fmt"
	"regexp"
	"strings"

	goora "github.com/sijms/go-ora/v2"

	"sqlgate/internal/engine"
)

var (
	//go:embed sql/session/output.sql
	outputSQL string
	//go:embed sql/session/compile_errors.sql
	compileErrorsSQL string
)

// maxOutputReads bounds the DBMS_OUTPUT read after one statement to a megabyte or two.
const maxOutputReads = 32

// pushOutput pushes the lines that PL/SQL has printed.
func (c *conn) pushOutput(ctx context.Context, out engine.Sink) error {
	for range maxOutputReads {
		// lines ends each of its lines; next is the one that did not fit, if more is set.
		var lines, next, more string
		err := c.call(ctx, outputSQL,
			goora.Out{Dest: &lines, Size: maxString}, goora.Out{Dest: &next, Size: maxString}, goora.Out{Dest: &more, Size: 1})
		if err != nil {
			return err
		}
		for line := range strings.Lines(lines) {
			out.Notice(strings.TrimSuffix(line, "\n"))
		}
		if more == "" {
			return nil
		}
		out.Notice(next)
	}
	out.Notice("truncated: DBMS_OUTPUT beyond this point was not read.")
	return c.call(ctx, "BEGIN SYS.DBMS_OUTPUT.DISABLE; SYS.DBMS_OUTPUT.ENABLE(NULL); END;")
}

var compiles = regexp.MustCompile(`(?i)\b(?:CREATE|ALTER)\s+(?:(?:OR|REPLACE|NO|FORCE|EDITIONING|EDITIONABLE|NONEDITIONABLE)\s+)*` +
	`(PROCEDURE|FUNCTION|PACKAGE|TRIGGER|TYPE|VIEW)\s+(BODY\s+)?(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(` + qualifiedName + `)`)

// pushCompileErrors reports on the unit that text creates, which Oracle stores even if it does not compile.
func (c *conn) pushCompileErrors(ctx context.Context, text string, out engine.Sink) error {
	m := compiles.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	kind, parts := strings.ToUpper(m[1]), append([]string{""}, nameParts(m[3])...)
	owner, name := parts[len(parts)-2], parts[len(parts)-1]
	r := &request{form: query, text: compileErrorsSQL, args: []driver.Value{owner, name, kind, kind + " BODY"}}
	last := ""
	_, err := c.run(ctx, r, engine.RowFunc(func(row []engine.Value) {
		unit, level, line, column, message := string(row[0].Data), row[1].Data, row[2].Data, row[3].Data, row[4].Data
		if unit != last {
			out.Notice(fmt.Sprintf("%s %s has compilation errors or warnings:", unit, name))
			last = unit
		}
		out.Notice(fmt.Sprintf("%s at line %s, column %s: %s", level, line, column, strings.TrimSpace(string(message))))
	}))
	return err
}
