package sqlite

import (
	"math"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"sqlgate/internal/engine"
)

func render(stmt *engine.Statement) (text string, args []engine.Arg) {
	text = stmt.Render(func(_ string, arg engine.Arg) string {
		args = append(args, arg)
		return "?"
	})
	return text, args
}

func bind(s *sqlite3.Stmt, args []engine.Arg) error {
	if s.BindCount() != len(args) { // SQLite would take the others as NULL
		return &engine.Error{Code: "SQLITE_RANGE", Message: "the statement has a parameter, and there is no value for it", Hint: "Write the value in the SQL."}
	}
	for i, arg := range args {
		if err := bindOne(s, i+1, arg); err != nil {
			return err
		}
	}
	return nil
}

func bindOne(s *sqlite3.Stmt, i int, arg engine.Arg) error {
	switch {
	case arg.Null:
		return s.BindNull(i)
	case arg.Type == engine.ArgBinary:
		return s.BindBlob(i, []byte(arg.Value))
	case arg.Type == engine.ArgFloat:
		f, _ := strconv.ParseFloat(arg.Value, 64)
		if math.IsNaN(f) {
			return &engine.Error{Code: "SQLITE_MISMATCH", Message: "SQLite has no NaN", Hint: "Give a number."}
		}
		return s.BindFloat(i, f)
	case arg.Type == engine.ArgNumber:
		if n, err := strconv.ParseInt(arg.Value, 10, 64); err == nil {
			return s.BindInt64(i, n)
		}
		// A number that a REAL would round goes as text, which keeps every digit.
		if f, ok := engine.ExactFloat(arg.Value); ok {
			return s.BindFloat(i, f)
		}
	}
	return s.BindText(i, arg.Value)
}
