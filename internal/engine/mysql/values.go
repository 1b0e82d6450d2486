package mysql

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// describe is the engine's [sqldb.Describer].
func describe(rows driver.Rows, i int) (string, sqldb.Encoder, error) {
	name := rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
	if base, unsigned := strings.CutPrefix(name, "UNSIGNED "); unsigned {
		return base + " UNSIGNED", appendNumber, nil
	}
	switch name {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "DECIMAL", "FLOAT", "DOUBLE", "YEAR":
		return name, appendNumber, nil
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "BIT", "GEOMETRY", "VECTOR", "":
		return name, appendBinary, nil
	case "TIME", "DATETIME", "TIMESTAMP":
		keepMicroseconds(rows, i)
	case "NULL":
		name = ""
	}
	return name, appendText, nil
}

func appendNumber(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
	switch v := v.(type) {
	case int64:
		dst = strconv.AppendInt(dst, v, 10)
	case float32:
		dst = engine.AppendFloat(dst, float64(v), 32)
	case float64:
		dst = engine.AppendFloat(dst, v, 64)
	case []byte: // a DECIMAL, perhaps with ZEROFILL, or an unsigned number past int64
		for len(v) > 1 && v[0] == '0' && v[1] != '.' {
			v = v[1:]
		}
		dst = append(dst, v...)
	default:
		return nil, 0, fmt.Errorf("the driver gave a %T for a number", v)
	}
	return dst, engine.Number, nil
}

func appendText(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
	return append(dst, v.([]byte)...), engine.Text, nil
}

func appendBinary(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
	return append(dst, v.([]byte)...), engine.Binary, nil
}
