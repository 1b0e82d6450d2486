package oracle

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"strconv"
	"unicode/utf8"

	goora "github.com/sijms/go-ora/v2"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

// Oracle's numbers for character sets.
const (
	charsetUTF8     = 871 // UTF8, its older form
	charsetAL32UTF8 = 873
	charsetUTF16    = 2000
)

// column says how to read one column.
type column struct {
	typeName string
	encode   sqldb.Encoder
	width    int // the most bytes in a value; fetchBytes to fetch a row at a time
}

// newColumn refuses any type that the driver cannot read rightly.
func (c *conn) newColumn(d *goora.ParameterInfo) (column, error) {
	name, width := d.Name, d.MaxLen+8
	text := func(typeName string, width int) (column, error) {
		const national = 2
		if d.CharsetForm != national {
			return column{typeName, textEncoder(name), width}, nil
		}
		if own := c.session.StrConv.GetLangID(); d.CharsetID != charsetUTF16 && own != charsetUTF8 && own != charsetAL32UTF8 {
			return column{}, unreadable(name, "in the national character set UTF8", "ASCIISTR(%s)")
		}
		return column{"N" + typeName, textEncoder(name), width}, nil
	}
	switch d.DataType {
	case goora.NCHAR:
		return text("VARCHAR2", width)
	case goora.CHAR:
		return text("CHAR", width)
	case goora.LONG:
		return text("LONG", longBytes)
	case goora.OCIClobLocator:
		return text("CLOB", fetchBytes)
	case goora.ROWID, goora.UROWID:
		return text("ROWID", width)
	case goora.IntervalYM_DTY:
		return text("INTERVAL YEAR TO MONTH", width)
	case goora.NUMBER:
		return column{"NUMBER", appendScalar, width}, nil
	case goora.IBFloat:
		return column{"BINARY_FLOAT", appendScalar, width}, nil
	case goora.IBDouble:
		return column{"BINARY_DOUBLE", appendScalar, width}, nil
	case goora.Boolean:
		return column{"BOOLEAN", appendScalar, width}, nil
	case goora.RAW:
		return column{"RAW", appendScalar, width}, nil
	case goora.LongRaw:
		return column{"LONG RAW", appendScalar, longBytes}, nil
	case goora.OCIBlobLocator:
		if d.IsJson { // how a server gives JSON to a client that has no decoder for it
			return column{"JSON", jsonEncoder(name), fetchBytes}, nil
		}
		return column{"BLOB", appendScalar, fetchBytes}, nil
	case goora.VECTOR:
		return column{"VECTOR", appendVector, fetchBytes}, nil
	case goora.REFCURSOR:
		return column{"CURSOR", c.appendCursor, fetchBytes}, nil
	case goora.JSON:
		return column{}, binaryJSON(name)
	case goora.OCIFileLocator:
		return column{}, unreadable(name, "a BFILE", "TO_BLOB(%s)")
	case goora.XMLType, goora.OCIXMLType:
		if d.IsXmlType {
			return column{}, unreadable(name, "an XMLTYPE", "XMLSERIALIZE(CONTENT %s AS CLOB)")
		}
		if d.TypeName == "SDO_GEOMETRY" {
			return column{}, unreadable(name, "an SDO_GEOMETRY", "SDO_UTIL.TO_WKTGEOMETRY(%s)")
		}
		return column{}, unreadable(name, "of the type "+d.TypeName, "its attributes or JSON_ARRAY(%s RETURNING CLOB)")
	default:
		return c.newTimeColumn(d)
	}
}

// unreadable refuses a column. instead has %s for its name.
func unreadable(name, what, instead string) error {
	return unsupported(fmt.Sprintf("Column %s is %s, which sqlgate cannot read exactly.", name, what),
		"Select "+fmt.Sprintf(instead, sqltext.Oracle.Ident(cmp.Or(name, "COLUMN")))+" in its place, or leave it out.")
}

func binaryJSON(name string) error {
	return unreadable(name, "JSON in binary form", "JSON_SERIALIZE(%s RETURNING CLOB)")
}

func textEncoder(name string) sqldb.Encoder {
	return func(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
		s := v.(string)
		if !utf8.ValidString(s) {
			return dst, engine.Null, unreadable(name, "text with bytes that are not valid in the database's character set", "ASCIISTR(%s)")
		}
		return append(dst, s...), engine.Text, nil
	}
}

func jsonEncoder(name string) sqldb.Encoder {
	return func(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
		data := v.([]byte)
		if !utf8.Valid(data) { // the binary form starts with 0xff
			return dst, engine.Null, binaryJSON(name)
		}
		return append(dst, data...), engine.Text, nil
	}
}

func appendScalar(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
	switch v := v.(type) {
	case string: // a NUMBER, with every digit
		return append(dst, v...), engine.Number, nil
	case float32:
		return engine.AppendFloat(dst, float64(v), 32), engine.Number, nil
	case float64:
		return engine.AppendFloat(dst, v, 64), engine.Number, nil
	case bool:
		return strconv.AppendBool(dst, v), engine.Bool, nil
	}
	return append(dst, v.([]byte)...), engine.Binary, nil
}

func appendVector(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
	switch v := v.(type) {
	case []float32:
		dst = appendList(dst, v, func(f float32) float64 { return float64(f) }, 32)
	case []float64:
		dst = appendList(dst, v, func(f float64) float64 { return f }, 64)
	default: // INT8, which the driver reads as unsigned
		dst = appendList(dst, v.([]byte), func(b byte) float64 { return float64(int8(b)) }, 64)
	}
	return dst, engine.Text, nil
}

func appendList[T any](dst []byte, items []T, value func(T) float64, bits int) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = engine.AppendFloat(dst, value(item), bits)
	}
	return append(dst, ']')
}
