// Package e2e tests the built binary from outside.
package e2e

import (
	"os"
	"testing"

	"sqlgate/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
