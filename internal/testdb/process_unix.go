//go:build unix

package testdb

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

func ownGroup(cmd *exec.Cmd) { attributes(cmd).Setpgid = true }

func signalGroup(p *os.Process, sig syscall.Signal) { _ = syscall.Kill(-p.Pid, sig) }

// Unprivileged is for programs that refuse to run as root, such as postgres and
// pgbouncer. If the test runs as root, it makes cmd run as nobody, in dir, and
// gives dir to nobody. Make dir with [TempDir].
func Unprivileged(cmd *exec.Cmd, dir string) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.Dir = dir
	attributes(cmd).Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	})
}
