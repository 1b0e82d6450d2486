package sqlite

import (
	"math"
	"regexp"
	"strconv"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/sql3util"

	"sqlgate/internal/engine"
)

var (
	// SQLite converts a bound value to no type, so these custom types are converted here.
	booleanType = regexp.MustCompile(`(?i)^bool(ean)?$`)
	numericType = regexp.MustCompile(`(?i)^((tiny|medium|big)?int[248]?|real|double|float[48]|decimal|numeric)\b`)

	decimal      = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	ordering     = regexp.MustCompile(`(?i)<[^>]|[^<>-]>|\bbetween\b`)
	zeroFraction = regexp.MustCompile(`\.0+\b`)
)

func render(stmt *engine.Statement) (text string, args []engine.Arg) {
	text = stmt.Render(func(_ string, arg engine.Arg) string {
		args = append(args, arg)
		return "?"
	})
	return text, args
}

func bind(s *sqlite3.Stmt, sql string, args []engine.Arg) error {
	if s.BindCount() != len(args) { // SQLite would take the others as NULL
		return &engine.Error{Code: "SQLITE_RANGE", Message: "the statement has a parameter, and there is no value for it", Hint: "Write the value in the SQL."}
	}
	for i, arg := range args {
		if err := bindOne(s, i+1, arg, sql); err != nil {
			return err
		}
	}
	return nil
}

func bindOne(s *sqlite3.Stmt, i int, arg engine.Arg, sql string) error {
	switch {
	case arg.Null:
		return s.BindNull(i)
	case arg.Type == engine.ArgBinary:
		return s.BindBlob(i, []byte(arg.Value))
	case arg.Type == engine.ArgFloat:
		f, _ := strconv.ParseFloat(arg.Value, 64)
		if math.IsNaN(f) {
			return mismatch("SQLite has no NaN", "Give a number.")
		}
		return s.BindFloat(i, f)
	case arg.Type == engine.ArgCustom && booleanType.MatchString(arg.TypeName):
		b, ok := sql3util.ParseBool(arg.Value)
		if !ok {
			return mismatch("a value of type "+arg.TypeName+" is not true or false", "Give true or false.")
		}
		return s.BindBool(i, b)
	case arg.Type == engine.ArgNumber, arg.Type == engine.ArgCustom && numericType.MatchString(arg.TypeName):
		return bindNumber(s, i, arg, sql)
	case arg.Type == engine.ArgTimestamp, arg.Type == engine.ArgTimestampTZ:
		// Times are compared as text, and SQLite writes a whole second with no fraction.
		return s.BindText(i, zeroFraction.ReplaceAllString(arg.Value, ""))
	}
	return s.BindText(i, arg.Value)
}

// bindNumber binds as text only a number that a REAL would round, which keeps every digit.
func bindNumber(s *sqlite3.Stmt, i int, arg engine.Arg, sql string) error {
	if n, err := strconv.ParseInt(arg.Value, 10, 64); err == nil && !arg.Divides {
		return s.BindInt64(i, n)
	}
	f, exact := engine.ExactFloat(arg.Value)
	switch {
	case exact:
		return s.BindFloat(i, f)
	case !decimal.MatchString(arg.Value):
		return mismatch("a value of type "+arg.TypeName+" is not a number", "Give a number such as 12.5.")
	case ordering.MatchString(sql): // any text is greater than any number
		return mismatch("a number has more digits than SQLite can compare", "Round it to 15 significant digits.")
	}
	return s.BindText(i, arg.Value)
}

func mismatch(message, hint string) error {
	return &engine.Error{Code: "SQLITE_MISMATCH", Message: message, Hint: hint}
}
