package audit

import (
	"fmt"
	"time"
)

// fileName names a writer's nth file: "2026-11-01-k3j5h2qa-000001.jsonl".
func fileName(day time.Time, writer string, n int) string {
	return fmt.Sprintf("%s-%s-%06d.jsonl", day.UTC().Format(time.DateOnly), writer, n)
}
