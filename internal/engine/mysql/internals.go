package mysql

import (
	"bytes"
	"database/sql/driver"
	"reflect"
)

// This file reaches two things that the driver has and does not export. Tests
// on real servers fail if a new version of the driver moves either.

// plainlyNoWarnings reports whether the packet that conn read last says that
// there were no warnings. The driver skips that count, but leaves the packet in
// its buffer. A false answer costs only a round trip.
func plainlyNoWarnings(conn driver.Conn) bool {
	buffer := reflect.ValueOf(conn).Elem().FieldByName("buf")
	whole, unread := buffer.FieldByName("cachedBuf"), buffer.FieldByName("buf")
	// An OK packet with no text: length (3 bytes), sequence, header, rows, insert id, status (2), warnings (2).
	const bare = 11
	end := whole.Cap() - unread.Cap()
	if end < bare || unread.Pointer() != whole.Pointer()+uintptr(end) {
		return false
	}
	tail := whole.Bytes()[end-bare : end]
	return bytes.HasPrefix(tail, []byte{7, 0, 0}) && bytes.HasSuffix(tail, []byte{0, 0}) || string(tail) == "Warnings: 0"
}

// keepMicroseconds gives six decimals to a date or time column whose scale the
// server leaves open, as for FROM_UNIXTIME(1.5e0). The driver would drop the
// fraction of MySQL's and fail on MariaDB's.
func keepMicroseconds(rows driver.Rows, i int) {
	if _, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i); scale > 6 {
		column := reflect.ValueOf(rows).Elem().FieldByName("rs").FieldByName("columns").Index(i)
		*(*byte)(column.FieldByName("decimals").Addr().UnsafePointer()) = 6
	}
}
