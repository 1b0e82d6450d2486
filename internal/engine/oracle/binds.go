package oracle

import (
	"database/sql/driver"
	"strconv"
	"strings"

	goora "github.com/sijms/go-ora/v2"

	"sqlgate/internal/engine"
)

const (
	// maxString is the most bytes in a bind that is not a LOB.
	maxString = 32767
	// maxInline is the most that any server takes in any place, even as RAW or UTF-16.
	maxInline = 2000
)

// span says that the bytes of a request's text from sent on stand at source in the caller's.
type span struct{ sent, source int }

// render returns s with a numbered bind for each use of a variable. Numbers avoid
// reserved words, and bind alike in SQL and PL/SQL.
func render(s *engine.Statement, f form, prefix string) *request {
	prefix = s.Comment + prefix
	r := &request{form: f, maxRows: s.MaxRows, source: s.Text, spans: []span{{len(prefix), 0}}}
	r.text = prefix + s.Render(func(_ string, arg engine.Arg) string {
		pattern, value := bind(arg)
		text := pattern
		if value != nil {
			r.args = append(r.args, value)
			text = strings.Replace(pattern, "?", ":"+strconv.Itoa(len(r.args)), 1)
		}
		last, b := r.spans[len(r.spans)-1], s.Binds[len(r.spans)-1]
		r.spans = append(r.spans, span{last.sent + b.Start - last.source + len(text), b.End})
		return text
	})
	return r
}

// bind returns the SQL for arg, with ? in place of value if there is one.
// Numbers and times go as text for the server to convert: the driver mis-encodes
// numbers such as 0.05, and gives every time a zone. NULL is the empty string.
func bind(arg engine.Arg) (pattern string, value driver.Value) {
	text := arg.Value
	if arg.Null {
		text = ""
	}
	switch arg.Type {
	case engine.ArgNumber:
		return "TO_NUMBER(?)", withoutPoint(text)
	case engine.ArgFloat:
		switch arg.TypeName {
		case "FLOAT": // which on Oracle is decimal
			return "TO_NUMBER(?)", withoutPoint(text)
		case "BINARY_FLOAT":
			return "TO_BINARY_FLOAT(?)", withoutPoint(text)
		}
		return "TO_BINARY_DOUBLE(?)", withoutPoint(text)
	case engine.ArgDate:
		return "TO_DATE(?, 'YYYY-MM-DD')", text
	case engine.ArgTimestamp:
		return "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF')", withFraction(text)
	case engine.ArgTimestampTZ:
		if zone := len(text) - len("+02:00"); zone > 0 {
			text = withFraction(text[:zone]) + " " + text[zone:]
		}
		return "TO_TIMESTAMP_TZ(?, 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM')", text
	case engine.ArgBinary:
		return bindBinary(arg.TypeName, []byte(text))
	case engine.ArgJSON:
		return "?", lobIfLong(text)
	case engine.ArgXML:
		if text == "" {
			return "NULL", nil // the constructor refuses a NULL
		}
		return "XMLTYPE(?)", lobIfLong(text)
	case engine.ArgCustom:
		if strings.HasPrefix(strings.ToUpper(arg.TypeName), "VECTOR") {
			return "TO_VECTOR(?)", long(text)
		}
		return "CAST(? AS " + arg.TypeName + ")", long(text)
	default:
		return bindText(arg.TypeName, text)
	}
}

func bindText(typeName, text string) (string, driver.Value) {
	switch {
	case typeName == "CLOB":
		return "TO_CLOB(?)", lobIfLong(text)
	case typeName != "NCLOB" && typeName != "NCHAR" && typeName != "NVARCHAR2":
		return "?", long(text)
	case len(text) > maxString/2 || typeName == "NCLOB" && len(text) > maxInline:
		return "?", goora.NClob{String: text, Valid: true}
	case typeName == "NCLOB":
		return "TO_NCLOB(?)", goora.NVarChar(text)
	}
	return "?", goora.NVarChar(text)
}

func bindBinary(typeName string, data []byte) (string, driver.Value) {
	switch {
	case len(data) > maxString || typeName == "BLOB" && len(data) > maxInline:
		return "?", goora.Blob{Data: data}
	case typeName == "BLOB":
		return "TO_BLOB(?)", data
	}
	return "?", data
}

// long returns text as a string if it can be one, and else as a temporary CLOB.
func long(text string) driver.Value {
	if len(text) > maxString {
		return goora.Clob{String: text, Valid: true}
	}
	return text
}

// lobIfLong is for text that belongs in a CLOB. Past 4000 bytes most servers take
// a string as a LONG, which only the last bind of an INSERT or UPDATE may be.
func lobIfLong(text string) driver.Value {
	if len(text) > maxInline {
		return goora.Clob{String: text, Valid: true}
	}
	return text
}

// withoutPoint writes -12.50 as -1250E-2, which reads the same under any NLS_NUMERIC_CHARACTERS.
func withoutPoint(number string) string {
	mantissa, power, _ := strings.Cut(strings.ToUpper(number), "E")
	whole, fraction, ok := strings.Cut(mantissa, ".")
	if !ok {
		return strings.Replace(number, "Infinity", "INF", 1)
	}
	exponent, _ := strconv.Atoi(power)
	return whole + fraction + "E" + strconv.Itoa(exponent-len(fraction))
}

func withFraction(timestamp string) string {
	if timestamp == "" || strings.Contains(timestamp, ".") {
		return timestamp
	}
	return timestamp + ".0"
}
