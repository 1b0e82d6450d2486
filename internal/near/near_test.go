package near

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	candidates := []string{"customers", "Customer", "costume", "invoice", "id"}
	for name, want := range map[string][]string{
		"CUSTMER": {"Customer", "customers"},
		"invoic":  {"invoice"},
		"xy":      nil, // two edits from id, but that is all of it
		"payroll": nil,
	} {
		if got := Names(name, candidates, 2); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
