package oracle

import (
	"reflect"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/configurations"
	"github.com/sijms/go-ora/v2/network"
)

// This file holds every use of go-ora's unexported fields. Each mends a fault of
// version 2.9.0 that its API gives no way around, and none makes a request that
// Oracle's own drivers do not make. The tests reach all of them, and fail if a
// new version moves one.

// field returns the address of a field of the struct that owner points to.
func field[T any](owner any, name string) *T {
	f := reflect.ValueOf(owner).Elem().FieldByName(name)
	if !f.IsValid() || f.Type() != reflect.TypeFor[T]() {
		panic("go-ora's field " + name + " has changed")
	}
	return (*T)(f.Addr().UnsafePointer())
}

// sessionOf gives the break, and the status of the last call: the driver takes
// ORA-01403 for success even when PL/SQL raises it.
func sessionOf(c *goora.Connection) *network.Session {
	return *field[*network.Session](c, "session")
}

// prefetchOf gives the number of rows that come with the opening of the next cursor.
func prefetchOf(c *goora.Connection) *int {
	return &(*field[*configurations.ConnectionConfig](c, "connOption")).PrefetchRows
}

// newStatement returns text as a statement of the given form. Left to judge the
// text, the driver is misled by comments, labels, CALL and RETURN ... INTO.
func newStatement(c *goora.Connection, f form, text string) *goora.Stmt {
	stmt := goora.NewStmt(string(f), c)
	*field[string](stmt, "text") = text
	return stmt
}

// implicitResultsOf gives the cursors that a block returned. The driver's own
// NextResultSet reads every one of them with the columns of the last.
func implicitResultsOf(stmt *goora.Stmt) []goora.RefCursor {
	return *field[[]goora.RefCursor](stmt, "multiSet")
}

// statementOf gives the statement or cursor that set fetches from.
func statementOf(set *goora.DataSet) goora.StmtInterface {
	return *field[goora.StmtInterface](&(*field[[]goora.ResultSet](set, "resultSets"))[0], "parent")
}

// columnsOf gives the columns as the server described them. The driver decodes
// each by its DataType, so a column whose DataType is set to RAW comes as bytes.
func columnsOf(stmt goora.StmtInterface) []goora.ParameterInfo {
	return *field[[]goora.ParameterInfo](stmt, "columns")
}

// fetchBy sets the number of rows in each fetch. If no rows have come yet, it
// also makes the driver fetch them, which it otherwise does only for LOBs.
func fetchBy(stmt goora.StmtInterface, rows int, noneYet bool) {
	*field[int](stmt, "_noOfRowsToFetch") = rows
	*field[bool](stmt, "_hasBLOB") = noneYet
	*field[bool](stmt, "_hasLONG") = false
}
