//go:build !unix

package testdb

import (
	"os"
	"os/exec"
	"syscall"
)

func ownGroup(*exec.Cmd) {}

func signalGroup(p *os.Process, _ syscall.Signal) { _ = p.Kill() }

// Unprivileged does nothing on a system without root.
func Unprivileged(*exec.Cmd, string) error { return nil }
