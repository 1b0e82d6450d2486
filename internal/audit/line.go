package audit

import (
	"encoding/hex"
	"hash"
	"strconv"

	"github.com/segmentio/encoding/json"
)

// A line is one JSON object whose fields always come in the same order, so that
// a reader finds them without decoding it. docs/audit.md describes the format.
const (
	linePrefix = `{"v":1,"time":"`
	timeLayout = "2006-01-02T15:04:05.000000Z"
	hashKey    = `,"hash":"`
	lineSuffix = "\"}\n"
	hashDigits = 32
)

// link is a line's hash as it is written. The first line of a file follows no link.
type link []byte

// appendStart appends a start line as far as its hash.
func appendStart(b []byte, e *Entry) []byte {
	return appendText(appendCall(b, "start", e), `,"sql":`, e.SQL)
}

// appendEnd appends an end line as far as its hash. It does not repeat the SQL.
func appendEnd(b []byte, e *Entry) []byte {
	b = appendCall(b, "end", e)
	b = appendText(b, `,"outcome":`, string(e.Outcome))
	b = appendText(b, `,"code":`, e.Code)
	b = strconv.AppendInt(append(b, `,"rows":`...), e.Rows, 10)
	return strconv.AppendInt(append(b, `,"duration_us":`...), e.Duration.Microseconds(), 10)
}

func appendCall(b []byte, event string, e *Entry) []byte {
	b = e.Time.UTC().AppendFormat(append(b, linePrefix...), timeLayout)
	b = appendText(b, `","ecid":`, e.ECID)
	b = appendText(b, `,"event":`, event)
	b = appendText(b, `,"principal":`, e.Principal)
	b = appendText(b, `,"issuer":`, e.Issuer)
	b = appendText(b, `,"client":`, e.Client)
	b = appendText(b, `,"model":`, e.Model)
	b = appendText(b, `,"tool":`, e.Tool)
	b = appendText(b, `,"database":`, e.Database)
	return appendText(b, `,"mode":`, e.Mode)
}

// appendText appends key and s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func appendText(b []byte, key, s string) []byte {
	return json.AppendEscape(append(b, key...), s, 0)
}

// appendLink appends the link of a line whose text up to hashKey has been
// written to h. The previous link comes last so that a long line can be hashed
// before its place in the file is known.
func appendLink(b []byte, h hash.Hash, prev link, scratch []byte) []byte {
	h.Write(prev)
	return hex.AppendEncode(b, h.Sum(scratch[:0])[:hashDigits/2])
}
