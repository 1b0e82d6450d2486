package custom

import (
	"math"
	"strconv"
	"strings"
)

// maxDigits bounds a number with its exponent written out, so that 1e999999999 costs nothing.
const maxDigits = 1000

// decimal writes a number out in plain digits, losing none.
func decimal(s string) (string, bool) {
	s, negative := strings.CutPrefix(s, "-")
	if !negative {
		s = strings.TrimPrefix(s, "+")
	}
	exponent := 0
	if e := strings.IndexAny(s, "eE"); e >= 0 {
		n, err := strconv.ParseInt(s[e+1:], 10, 16)
		if err != nil {
			return "", false
		}
		s, exponent = s[:e], int(n)
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits, point := whole+fraction, len(whole)+exponent
	if digits == "" || strings.Trim(digits, "0123456789") != "" || max(len(digits), point, len(digits)-point) > maxDigits {
		return "", false
	}
	if point < 0 {
		digits, point = strings.Repeat("0", -point)+digits, 0
	}
	digits += strings.Repeat("0", max(0, point-len(digits)))
	s = strings.TrimLeft(digits[:point], "0")
	if s == "" {
		s = "0"
	}
	if point < len(digits) {
		s += "." + digits[point:]
	}
	if negative && strings.Trim(digits, "0") != "" {
		s = "-" + s
	}
	return s, true
}

func integer(s string) (string, bool) {
	s, ok := decimal(s)
	whole, fraction, _ := strings.Cut(s, ".")
	return whole, ok && strings.Trim(fraction, "0") == ""
}

func float(bits int) func(string) (string, bool) {
	return func(s string) (string, bool) {
		f, err := strconv.ParseFloat(s, bits)
		switch {
		case err != nil:
			return "", false
		case math.IsInf(f, 1):
			return "Infinity", true
		case math.IsInf(f, -1):
			return "-Infinity", true
		}
		return strconv.FormatFloat(f, 'g', -1, bits), true
	}
}
