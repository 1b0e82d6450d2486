package engine

import (
	"strings"

	"sqlgate/internal/sqltext"
)

// Action is what to do with a statement.
type Action uint8

// The actions.
const (
	Run     Action = iota
	Explain        // return the plan of a Query or Change as rows, executing nothing
	Check          // have the server parse it, executing nothing
)

// Statement is a statement ready to be sent.
type Statement struct {
	sqltext.Statement
	Action Action
	// Comment goes before Text. It is empty or ends in a space.
	Comment string
	// Args holds a value for each name in Binds.
	Args map[string]Arg
	// MaxRows, if not zero, is the most rows that the sink will look at.
	MaxRows int
	// Trusted is true of a custom tool's text and of sqlgate's own, which recur
	// and may be kept prepared.
	Trusted bool
	// Last is true if End follows, so that an engine may send a rollback with it.
	Last bool
}

// Render returns Text with each bind replaced by what placeholder returns.
func (s *Statement) Render(placeholder func(name string, arg Arg) string) string {
	if len(s.Binds) == 0 {
		return s.Text
	}
	var b strings.Builder
	at := 0
	for _, bind := range s.Binds {
		b.WriteString(s.Text[at:bind.Start])
		arg := s.Args[bind.Name]
		arg.Divides = (arg.TypeName == "NUMBER" || arg.TypeName == "FLOAT") && inDivision(s.Text[:bind.Start], s.Text[bind.End:])
		b.WriteString(placeholder(bind.Name, arg))
		at = bind.End
	}
	b.WriteString(s.Text[at:])
	return b.String()
}

// inDivision reports whether what stands between before and after is an operand
// of /, or of * in a statement that divides. A comment's marks do not count.
func inDivision(before, after string) bool {
	before, after = strings.TrimRight(before, " \t\r\n"), strings.TrimLeft(after, " \t\r\n")
	slashes := func(s string) int { return strings.Count(s, "/") - strings.Count(s, "/*") - strings.Count(s, "*/") }
	if strings.HasSuffix(before, "*") || strings.HasPrefix(after, "*") {
		return slashes(before)+slashes(after) > 0
	}
	return strings.HasSuffix(before, "/") && !strings.HasSuffix(before, "*/") ||
		strings.HasPrefix(after, "/") && !strings.HasPrefix(after, "/*")
}

// ArgType is the family of a bound value, which fixes the form of [Arg.Value].
type ArgType uint8

// The families of ORDS's type names.
const (
	ArgText        ArgType = iota
	ArgNumber              // plain decimal digits with no exponent or leading zeros: "-12.50"
	ArgFloat               // as strconv.FormatFloat writes it, or NaN, Infinity, -Infinity
	ArgDate                // "2024-07-01"
	ArgTimestamp           // "2024-03-10 02:30:00.000123"; the fraction is optional
	ArgTimestampTZ         // the same, then "+02:00"
	ArgBinary              // the bytes themselves
	ArgJSON                // valid JSON text
	ArgXML                 // text
	ArgCustom              // text, for the database to convert to TypeName
)

// Arg is a bound value. The zero Arg is the empty string.
type Arg struct {
	Type ArgType
	// TypeName is the declared type: one of ORDS's names in upper case, or a
	// custom name as written, which has been checked to be safe in SQL text.
	TypeName string
	Null     bool
	Value    string
	// Divides is set by [Statement.Render] on a decimal that takes part in a division.
	// It must not be bound as an integer, or 5 / 100 would be 0 and 5.5 / 100 not.
	Divides bool
}
