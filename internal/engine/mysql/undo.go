package mysql

import (
	"context"
	"slices"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// finalSQL lists each table that cannot roll back and, if there is one, each
// name behind which a change to it could hide.
const finalSQL = `WITH final AS (
  SELECT t.table_name AS name FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
  WHERE e.transactions <> 'YES' AND t.table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys'))
SELECT CAST(name AS BINARY), CAST(name AS BINARY) FROM final
UNION ALL SELECT CAST(hider AS BINARY), (SELECT CAST(min(name) AS BINARY) FROM final) FROM (
  SELECT CAST(table_name AS BINARY) AS hider FROM information_schema.views WHERE table_schema <> 'sys'
  UNION ALL SELECT CAST(event_object_table AS BINARY) FROM information_schema.triggers WHERE trigger_schema <> 'sys'
  UNION ALL SELECT CAST(routine_name AS BINARY) FROM information_schema.routines WHERE routine_schema <> 'sys') hiders
WHERE EXISTS (SELECT 1 FROM final)`

// checkUndo refuses a statement that a rollback might not undo: MyISAM, Aria and
// MEMORY tables keep every change.
func (c *conn) checkUndo(ctx context.Context, stmt *engine.Statement) error {
	if !c.txn.MustUndo || stmt.Action != engine.Run || stmt.Kind == sqltext.Query && len(stmt.Calls) == 0 {
		return nil
	}
	dialect := c.db.dialect.Load()
	if c.final == nil {
		rows, err := engine.QueryOn(ctx, c, dialect).Strings(finalSQL, nil)
		if err != nil {
			return err
		}
		c.final = map[string]string{}
		for _, row := range slices.Backward(rows) { // so that a table's own entry wins
			c.final[strings.ToLower(row[0])] = row[1]
		}
	}
	for _, name := range dialect.Names(stmt.Text) {
		if table, ok := c.final[strings.ToLower(name)]; ok {
			return &engine.Error{Code: codeNotRolledBack,
				Message: "the statement was not run: it could change " + table + ", whose storage engine cannot roll back",
				Hint:    "dry_run and mcp.maxRowsChanged need transactional tables, such as InnoDB's."}
		}
	}
	return nil
}
