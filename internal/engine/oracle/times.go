package oracle

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // without it the driver makes up an offset for a region

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"

	"sqlgate/internal/engine"
)

// newTimeColumn reads dates and intervals from their bytes. The driver would move
// days that only the Julian calendar has, call a local timestamp UTC, mistake the
// hour that is repeated each autumn, and drop an interval's nanoseconds.
func (c *conn) newTimeColumn(d *goora.ParameterInfo) (column, error) {
	var (
		typeName string
		format   func(dst, raw []byte) []byte // returns nil if it cannot
	)
	switch d.DataType {
	case goora.DATE:
		typeName, format = "DATE", func(dst, raw []byte) []byte {
			return bytes.TrimSuffix(appendClock(dst, raw), []byte(" 00:00:00"))
		}
	case goora.TimeStampDTY, goora.TIMESTAMP:
		typeName, format = "TIMESTAMP", appendClock
	case goora.TimeStampTZ_DTY, goora.TIMESTAMPTZ:
		typeName, format = "TIMESTAMP WITH TIME ZONE", appendZoned
	case goora.TimeStampLTZ_DTY, goora.TimeStampeLTZ:
		if c.zone == "" {
			return column{}, unreadable(d.Name, "a local timestamp in a database whose time zone is a region", "CAST(%s AS TIMESTAMP WITH TIME ZONE)")
		}
		// It comes in the database's zone, which is also the session's.
		typeName, format = "TIMESTAMP WITH LOCAL TIME ZONE", func(dst, raw []byte) []byte {
			return append(appendClock(dst, raw), c.zone...)
		}
	case goora.IntervalDS_DTY:
		typeName, format = "INTERVAL DAY TO SECOND", appendInterval
	default:
		return column{}, unreadable(d.Name, fmt.Sprintf("of Oracle's type number %d", d.DataType), "TO_CHAR(%s)")
	}
	zoned := typeName == "TIMESTAMP WITH TIME ZONE"
	d.DataType = goora.RAW
	return column{typeName, func(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
		// The driver has decoded the first rows of a cursor within a row before its columns can be seen.
		switch decoded := v.(type) {
		case time.Time:
			v = converters.EncodeTimeStamp(decoded, zoned, !zoned)
		case string:
			if d.Scale <= 6 {
				return append(dst, strings.TrimSuffix(strings.TrimRight(decoded, "0"), ".")...), engine.Text, nil
			}
		}
		if raw, ok := v.([]byte); ok {
			if text := format(dst, raw); text != nil {
				return text, engine.Text, nil
			}
		}
		return dst, engine.Null, unreadable(d.Name, "a value of the type "+typeName, "TO_CHAR(%s)")
	}, 16}, nil
}

// appendClock reads century and year (each plus 100), month, day, hour, minute and second (each plus 1), and perhaps nanoseconds.
func appendClock(dst, raw []byte) []byte {
	year := (int(raw[0])-100)*100 + int(raw[1]) - 100
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	dst = appendTwo(dst, year/100)
	for i, n := range [...]int{year % 100, int(raw[2]), int(raw[3]), int(raw[4]) - 1, int(raw[5]) - 1} {
		dst = append(appendTwo(dst, n), "-- ::"[i])
	}
	dst = appendTwo(dst, int(raw[6])-1)
	if len(raw) < 11 {
		return dst
	}
	return appendFraction(dst, int(binary.BigEndian.Uint32(raw[7:])))
}

func appendTwo(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendFraction(dst []byte, nanoseconds int) []byte {
	if nanoseconds == 0 {
		return dst
	}
	return bytes.TrimRight(fmt.Appendf(dst, ".%09d", nanoseconds), "0")
}

// appendZoned reads a clock and then an offset or the number of a region. The clock
// is UTC, unless a flag says that it is the zone's own.
func appendZoned(dst, raw []byte) []byte {
	t, err := converters.DecodeDate(raw)
	if err != nil || len(raw) < 13 {
		return nil
	}
	if raw[11]&0x80 != 0 {
		local, summer := raw[12]&1 != 0, raw[12]&2 != 0
		if known := !strings.ContainsAny(t.Location().String()[:1], "+-"); !known && local {
			return nil
		} else if !known {
			t = t.UTC()
		}
		for _, other := range []time.Time{t.Add(time.Hour), t.Add(-time.Hour)} {
			if local && other.Hour() == t.Hour() && other.IsDST() == summer {
				t = other
			}
		}
	}
	layout := "2006-01-02 15:04:05.999999999-07:00"
	if _, offset := t.Zone(); offset%60 != 0 {
		layout += ":00"
	}
	return t.AppendFormat(dst, layout)
}

// appendInterval reads days (plus 2^31), hours, minutes and seconds (each plus 60), and nanoseconds (plus 2^31). All have one sign.
func appendInterval(dst, raw []byte) []byte {
	centred := func(b []byte) int { return int(int64(binary.BigEndian.Uint32(b)) - 1<<31) }
	parts, sign := [...]int{centred(raw), int(raw[4]) - 60, int(raw[5]) - 60, int(raw[6]) - 60, centred(raw[7:])}, '+'
	for i, n := range parts {
		if n < 0 {
			parts[i], sign = -n, '-'
		}
	}
	return appendFraction(fmt.Appendf(dst, "%c%02d %02d:%02d:%02d", sign, parts[0], parts[1], parts[2], parts[3]), parts[4])
}
