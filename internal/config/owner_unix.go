//go:build unix

package config

import (
	"os"
	"syscall"
)

// copyOwner gives path the owner and group of model, as far as this process may,
// so that a service can still read what root wrote for it.
func copyOwner(path, model string) {
	info, err := os.Stat(model)
	if err != nil {
		return
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		uid := -1
		if os.Geteuid() == 0 {
			uid = int(stat.Uid)
		}
		_ = os.Lchown(path, uid, int(stat.Gid))
	}
}
