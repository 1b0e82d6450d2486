package audit

import (
	"bytes"
	"time"
)

// head is what a search needs of a line. Its texts are JSON strings, quotes
// and all, that point into the line.
type head struct {
	time time.Time
	call []byte // time and ECID, which a start shares with its end
	end  bool

	ecid, principal, issuer, tool, database, outcome []byte
}

// parse reads a line's head by position, several times faster than decoding it.
func (h *head) parse(line []byte) bool {
	const timeEnd = len(linePrefix) + len(timeLayout)
	if len(line) < timeEnd || string(line[:len(linePrefix)]) != linePrefix ||
		h.time.UnmarshalText(line[len(linePrefix):timeEnd]) != nil {
		return false
	}
	c := cursor(line[timeEnd:])
	h.ecid = c.text(`","ecid":`)
	h.call = line[len(linePrefix) : len(line)-len(c)]
	h.end = string(c.text(`,"event":`)) == `"end"`
	h.principal = c.text(`,"principal":`)
	h.issuer = c.text(`,"issuer":`)
	c.text(`,"client":`)
	c.text(`,"model":`)
	h.tool = c.text(`,"tool":`)
	h.database = c.text(`,"database":`)
	if h.end {
		c.text(`,"mode":`)
		h.outcome = c.text(`,"outcome":`)
	}
	return c != nil
}

// cursor is the rest of a line. It is nil once something was not as expected.
type cursor []byte

// text consumes key and the JSON string after it, which it returns.
func (c *cursor) text(key string) []byte {
	b := *c
	*c = nil
	if len(b) <= len(key) || string(b[:len(key)]) != key || b[len(key)] != '"' {
		return nil
	}
	b = b[len(key):]
	for end := 1; ; {
		quote := bytes.IndexByte(b[end:], '"')
		if quote < 0 {
			return nil
		}
		end += quote + 1
		slashes := 0
		for b[end-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			*c = b[end:]
			return b[:end]
		}
	}
}
