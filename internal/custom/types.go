package custom

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"sqlgate/internal/engine"
)

// form is how the values of a type are written in JSON.
type form struct {
	family           engine.ArgType
	jsonType, format string // for the input schema
	note             string // what the schema cannot say by type and format
	expected         string // completes "must be"
	// normalize returns the text of [engine.Arg.Value]. Nil leaves text as it is.
	normalize func(string) (string, bool)
}

var (
	textForm   = &form{family: engine.ArgText, jsonType: "string", expected: "a string"}
	customForm = &form{family: engine.ArgCustom, jsonType: "string", expected: "a string"}
	numberForm = &form{
		family: engine.ArgNumber, jsonType: "number", normalize: decimal,
		expected: "a number such as 12.5, of at most 1000 digits",
	}
	integerForm = &form{
		family: engine.ArgNumber, jsonType: "integer", normalize: integer,
		expected: "a whole number such as 42, of at most 1000 digits",
	}
	zonedForm = &form{
		family: engine.ArgTimestampTZ, jsonType: "string", format: "date-time", normalize: zonedTimestamp,
		expected: "a date and time with Z or an offset, such as 2024-07-01T14:30:00+02:00",
	}

	// forms holds ORDS's type names. Oracle's FLOAT is a decimal type.
	forms = map[string]*form{
		"CHAR": textForm, "NCHAR": textForm, "VARCHAR2": textForm, "NVARCHAR2": textForm, "CLOB": textForm, "NCLOB": textForm,
		"NUMBER": numberForm, "FLOAT": numberForm, "INTEGER": integerForm, "SMALLINT": integerForm,
		"TIMESTAMP_WITH_TZ": zonedForm, "TIMESTAMP_WITH_LOCAL_TZ": zonedForm,
		"BINARY_FLOAT": {
			family: engine.ArgFloat, jsonType: "number", normalize: float(32),
			expected: "a number within the range of a 32-bit float",
		},
		"BINARY_DOUBLE": {
			family: engine.ArgFloat, jsonType: "number", normalize: float(64),
			expected: "a number within the range of a 64-bit float",
		},
		"DATE": {
			family: engine.ArgDate, jsonType: "string", format: "date", normalize: date,
			expected: "a date written YYYY-MM-DD",
		},
		"TIMESTAMP": {
			family: engine.ArgTimestamp, jsonType: "string", format: "date-time", normalize: timestamp,
			expected: "a date and time such as 2024-07-01T14:30:00",
		},
		"RAW": {
			family: engine.ArgBinary, jsonType: "string", note: "hex", normalize: fromHex,
			expected: "pairs of hexadecimal digits, such as 00ff80",
		},
		"BLOB": {
			family: engine.ArgBinary, jsonType: "string", format: "byte", normalize: fromBase64,
			expected: "Base64 text",
		},
		"JSON": {
			family: engine.ArgJSON, jsonType: "string", note: "JSON text", expected: "a string of valid JSON",
			normalize: func(s string) (string, bool) { return s, json.Valid([]byte(s)) },
		},
		"XMLTYPE": {family: engine.ArgXML, jsonType: "string", note: "XML", expected: "a string of XML"},
	}
)

func typeNames() []string { return slices.Sorted(maps.Keys(forms)) }

const (
	typeIdentifier = `(?:[A-Za-z_][\w$]*|"[\w$ .-]+")`
	typeWord       = `(?:precision|varying|with|without|local|time|zone|signed|unsigned|integer|year|month|day|hour|minute|second|to)`
	typeSizeText   = ` ?\( ?\d+ ?(?:, ?-?\d+ ?|(?i:char|byte) ?)?\)`
)

var (
	typeSize = regexp.MustCompile(typeSizeText)
	// safeType admits a qualified name, a size, the keywords of standard type
	// names and array brackets: nothing that could end a cast and go on.
	safeType = regexp.MustCompile(`^` + typeIdentifier + `(?:\.` + typeIdentifier + `)*` +
		`(?:` + typeSizeText + `| (?i:` + typeWord + `))*(?:\[\])*$`)
	spelledOut = strings.NewReplacer(" WITH TIME ZONE", "_WITH_TZ", " WITH LOCAL TIME ZONE", "_WITH_LOCAL_TZ")
)

// lookUpType returns [engine.Arg.TypeName] and the form of a declared type, or
// a nil form if the name is not safe in SQL text. One of ORDS's names may carry
// a size, which is dropped: a cast to it would round or cut the value.
func lookUpType(declared string) (string, *form) {
	declared = strings.Join(strings.Fields(declared), " ")
	if len(declared) > 400 || !safeType.MatchString(declared) {
		return "", nil
	}
	name := spelledOut.Replace(strings.ToUpper(typeSize.ReplaceAllString(declared, "")))
	if f := forms[name]; f != nil {
		return name, f
	}
	return declared, customForm
}

func fromHex(s string) (string, bool) {
	// Results show binary values with 0x, and a caller may pass one back.
	b, err := hex.DecodeString(strings.TrimPrefix(s, "0x"))
	return string(b), err == nil
}

func fromBase64(s string) (string, bool) {
	b, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	return string(b), err == nil
}

func date(s string) (string, bool) {
	t, err := time.Parse(time.DateOnly, s)
	return s, err == nil && t.Year() > 0
}

var dateTime = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d)(?:[Tt ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d{1,9})?)? ?(?:([Zz])|([+-](?:0\d|1[0-5]))(?::?([0-5]\d))?)?)?$`)

// splitTimestamp returns the clock reading and the offset, which may be empty.
func splitTimestamp(s string) (clock, offset string, ok bool) {
	m := dateTime.FindStringSubmatch(s)
	if m == nil {
		return "", "", false
	}
	day, ok := date(m[1])
	clock = day + " " + cmp.Or(m[2], "00:00") + cmp.Or(m[3], ":00")
	if m[4] != "" {
		offset = "+00:00"
	} else if m[5] != "" {
		offset = m[5] + ":" + cmp.Or(m[6], "00")
	}
	return clock, offset, ok
}

// timestamp keeps the clock reading as written. The date-time format makes
// clients add an offset, but a TIMESTAMP has no zone to convert to.
func timestamp(s string) (string, bool) {
	clock, _, ok := splitTimestamp(s)
	return clock, ok
}

func zonedTimestamp(s string) (string, bool) {
	clock, offset, ok := splitTimestamp(s)
	return clock + offset, ok && offset != ""
}
