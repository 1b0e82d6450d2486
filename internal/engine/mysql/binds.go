package mysql

import (
	"cmp"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// statement is an [engine.Statement] in the form that is sent.
type statement struct {
	*engine.Statement
	sqldb.Request
	textAt       int      // where Text starts in SQL
	placeholders []string // one for each of Binds
	looksBack    bool     // it may read the previous statement's row count or warnings
	stoppable    bool     // it only reads, so it may be stopped when the sink is full
}

// render puts the comment, EXPLAIN and placeholders into stmt's text.
func (c *conn) render(stmt *engine.Statement) (*statement, error) {
	s := &statement{Statement: stmt}
	prefix := stmt.Comment
	if stmt.Action == engine.Explain {
		prefix += "EXPLAIN "
		if counted(stmt) {
			prefix += "FORMAT=TRADITIONAL " // MySQL's tree has no plan for a change of one table
		}
	}
	var failure error
	s.textAt = len(prefix)
	s.SQL = prefix + stmt.Render(func(name string, arg engine.Arg) string {
		placeholder, value, err := "?", driver.Value(nil), error(nil)
		if !arg.Null && stmt.Action != engine.Check {
			placeholder, value, err = c.bind(arg)
		}
		if err != nil && failure == nil {
			failure = &engine.Error{Code: codeBadValue, Message: "the value of :" + name + " " + err.Error()}
		}
		s.Bind(value)
		s.placeholders = append(s.placeholders, placeholder)
		return placeholder
	})
	return s, failure
}

// bind returns the SQL and the value for arg. The driver can send only integers,
// doubles and text, so other types are casts, which the server treats as
// constants. An error continues a sentence, and never holds the value.
func (c *conn) bind(arg engine.Arg) (placeholder string, value driver.Value, err error) {
	switch arg.Type {
	case engine.ArgNumber:
		return bindNumber(arg.Value)
	case engine.ArgFloat:
		f, err := strconv.ParseFloat(arg.Value, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return "", nil, errors.New("must be finite: MySQL has no NaN or Infinity")
		}
		if arg.TypeName == "BINARY_FLOAT" {
			return "CAST(? AS FLOAT)", float64(float32(f)), nil
		}
		return "?", f, nil
	case engine.ArgDate:
		return "CAST(? AS DATE)", arg.Value, nil
	case engine.ArgTimestamp:
		return bindTimestamp(arg.Value)
	case engine.ArgTimestampTZ:
		return bindInstant(arg.Value)
	case engine.ArgBinary:
		return "UNHEX(?)", hex.EncodeToString([]byte(arg.Value)), nil
	case engine.ArgJSON:
		if !c.maria { // whose JSON is text
			return "CAST(? AS JSON)", arg.Value, nil
		}
	case engine.ArgCustom:
		return bindCustom(arg)
	case engine.ArgText, engine.ArgXML:
	}
	return "?", arg.Value, nil
}

// bindNumber keeps every digit. Text would be compared as a double, and LIMIT takes only a bare integer.
func bindNumber(text string) (string, driver.Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return "?", n, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return "?", n, nil
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if len(fraction) > 30 {
		fraction = strings.TrimRight(fraction, "0")
	}
	if len(whole)+len(fraction) > 65 || len(fraction) > 30 {
		return "", nil, errors.New("has too many digits: a DECIMAL holds 65, and 30 after the point")
	}
	return "CAST(? AS DECIMAL(65," + strconv.Itoa(len(fraction)) + "))", text, nil
}

func bindTimestamp(text string) (string, driver.Value, error) {
	seconds, fraction, _ := strings.Cut(text, ".")
	switch fraction = strings.TrimRight(fraction, "0"); {
	case fraction == "":
		return "CAST(? AS DATETIME)", seconds, nil
	case len(fraction) > 6:
		return "", nil, errors.New("is finer than the microseconds that MySQL keeps")
	}
	return "CAST(? AS DATETIME(6))", seconds + "." + fraction, nil
}

// bindInstant converts to the session's zone, in which the server reads a TIMESTAMP.
func bindInstant(text string) (string, driver.Value, error) {
	t, err := time.Parse(time.DateTime+"Z07:00", text)
	if t = t.UTC(); err != nil || t.Year() > 9999 {
		return "", nil, errors.New("is out of range for a DATETIME")
	}
	utc, value, err := bindTimestamp(t.Format(time.DateTime + ".999999999"))
	if t.Unix() < 1 || t.Unix() > math.MaxInt32 {
		// CONVERT_TZ would return it unchanged, so the zone's present offset stands in.
		return "(" + utc + " + INTERVAL TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW()) SECOND)", value, err
	}
	return "CONVERT_TZ(" + utc + ", '+00:00', @@time_zone)", value, err
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// bindCustom covers the column types that CAST does not know.
func bindCustom(arg engine.Arg) (string, driver.Value, error) {
	name := strings.ToUpper(arg.TypeName)
	base, _, _ := strings.Cut(strings.Replace(name, "(", " ", 1), " ")
	switch base {
	case "BOOL", "BOOLEAN":
		on, err := parseBool(arg.Value)
		return "?", on, err
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT", "SIGNED", "UNSIGNED", "YEAR", "BIT", "DECIMAL", "NUMERIC":
		if !plainNumber.MatchString(arg.Value) {
			return "", nil, fmt.Errorf("must be a number, for type %s", arg.TypeName)
		}
		return bindNumber(arg.Value)
	case "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "ENUM", "SET":
		return "?", arg.Value, nil
	case "DATETIME", "TIME":
		name = base + cmp.Or(name[len(base):], "(6)") // the default would drop a fraction
	}
	return "CAST(CONCAT(?) AS " + name + ")", arg.Value, nil // MySQL misreads a bare placeholder as a TIME
}
