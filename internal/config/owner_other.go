//go:build !unix

package config

// copyOwner does nothing where a new file takes its access rules from its folder.
func copyOwner(_, _ string) {}
