package sqltext

import (
	"fmt"
	"strings"
	"testing"
)

const typicalQuery = `SELECT c.name, count(*) AS orders, sum(o.total) FROM customers c JOIN orders o ON o.customer_id = c.id
WHERE c.country = 'Norway' AND o.placed >= '2024-01-01' GROUP BY c.name ORDER BY 2 DESC LIMIT 10`

func TestTypicalQueryAllocatesLittle(t *testing.T) {
	for _, d := range dialects {
		if n := testing.AllocsPerRun(10, func() { mustSplit(t, d, d.Redact(typicalQuery)) }); n > 1 {
			t.Errorf("%s: %v allocations, want only the result", d.Name, n)
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	for _, d := range dialects {
		b.Run(d.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := d.Split(typicalQuery); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRedact(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Postgres.Redact(typicalQuery)
	}
}

// The rate of each shape should be the same at both sizes.
func BenchmarkLargeScript(b *testing.B) {
	for _, shape := range []struct {
		name       string
		d          *Dialect
		head, part string
	}{
		{"rows", Postgres, "INSERT INTO t VALUES (0)", ", (1234, 'Some text', 0.99)"},
		{"statements", MySQL, "", "INSERT INTO t VALUES (1234, 'Some text');\n"},
		{"parentheses", Postgres, "", "("},
		{"ctes", Postgres, "", "WITH a(b) AS ("},
		{"calls", Postgres, "SELECT ", "f(g("},
		{"unicode", Postgres, "DO ", "U&'a' UESCAPE "},
		{"versions", MySQL, "SELECT ", "/*!80001 a*//*!80002 b*//*!80003 c*//*!80004 d*/"},
		{"delimiters", MySQL, "DELIMITER $$\n", "aaaaaaaaaaaaaaaaaaaaaaaa$$"},
		{"blocks", Oracle, "", "DECLARE BEGIN "},
		{"passwords", Postgres, "SELECT ", "'password=a', "},
	} {
		for _, size := range []int{400 << 10, 4 << 20} {
			script := shape.head + strings.Repeat(shape.part, size/len(shape.part))
			b.Run(fmt.Sprintf("%s/%dKiB", shape.name, size>>10), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(script)))
				for b.Loop() {
					if _, err := shape.d.Split(script); err != nil {
						b.Fatal(err)
					}
					shape.d.Redact(script)
				}
			})
		}
	}
}
