package engine

import (
	"math"
	"strconv"
	"strings"
)

// AppendFloat appends the shortest text that reads back as f, which has 32 or 64 bits.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch abs := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case abs != 0 && (abs < 1e-6 || abs >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// ExactFloat returns the double nearest to the decimal text, and whether it is
// finite and prints back with the same digits.
func ExactFloat(text string) (float64, bool) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
		return f, false
	}
	return f, digits(text) == digits(strconv.FormatFloat(f, 'e', -1, 64))
}

// digits returns the significant digits of a decimal number.
func digits(text string) string {
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		text = text[:i]
	}
	return strings.Trim(strings.Replace(text, ".", "", 1), "-0")
}
