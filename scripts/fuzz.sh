#!/bin/sh
# Runs each fuzz target in turn, since go test takes only one at a time.
# Usage: scripts/fuzz.sh DURATION PACKAGE...
set -eu
duration=$1
shift
go list -f '{{.Dir}}' "$@" | while read -r dir; do
	cat "$dir"/*_test.go 2>/dev/null | sed -n 's/^func \(Fuzz[[:alnum:]_]*\)(.*/\1/p' | while read -r target; do
		echo "== $target in $dir"
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$duration" "$dir" </dev/null
	done
done
