package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The layout of the folder.
const (
	globalFolder = "global"
	globalFile   = "global/settings.xml"
	toolsFolder  = "global/mcp_tools"
	poolsFolder  = "databases"
	poolFileName = "pool.xml"
	// secretsFileName is beside pool.xml or settings.xml. Its values are Base64.
	secretsFileName = "secrets.xml"
)

// DefaultPool is the pool that is meant when none is named.
const DefaultPool = "default"

// Locate returns the absolute path of the folder: flag if it is not empty, else
// SQLGATE_CONFIG, else ORDS_CONFIG, else sqlgate in the user's configuration
// folder. ords is true if it was found only through ORDS_CONFIG.
func Locate(flag string) (dir string, ords bool, err error) {
	if dir = flag; dir == "" {
		dir = os.Getenv("SQLGATE_CONFIG")
	}
	if dir == "" {
		dir = os.Getenv("ORDS_CONFIG")
		ords = dir != ""
	}
	if dir == "" {
		if dir, err = os.UserConfigDir(); err != nil {
			return "", false, fmt.Errorf("no configuration folder: %w; give one with --config DIR", err)
		}
		dir = filepath.Join(dir, "sqlgate")
	}
	if dir, err = filepath.Abs(resolve("", dir)); err != nil {
		return "", false, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", false, fmt.Errorf("%s is a file; give the folder that holds global/ and databases/", dir)
	}
	return dir, ords, nil
}

// settingsFile returns the file of a pool, or the global one for "".
func settingsFile(pool string) string {
	if pool == "" {
		return globalFile
	}
	return poolsFolder + "/" + pool + "/" + poolFileName
}

// secretsFile returns the secrets beside [settingsFile].
func secretsFile(pool string) string {
	if pool == "" {
		return globalFolder + "/" + secretsFileName
	}
	return poolsFolder + "/" + pool + "/" + secretsFileName
}

var (
	poolName      = regexp.MustCompile(`^\w([\w.-]*[\w-])?$`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// checkPoolName accepts what is a safe folder name on every system.
func checkPoolName(name string) error {
	if len(name) > 64 || !poolName.MatchString(name) || windowsDevice.MatchString(name) {
		return errors.New("a pool's name is up to 64 letters, digits, underscores, hyphens and inner dots, and not a device name such as NUL")
	}
	return nil
}

// Command returns the start of a `config` command line for this folder and pool, ready to paste.
func Command(dir, pool string) string {
	if strings.ContainsFunc(dir, func(r rune) bool { return r != filepath.Separator && strings.ContainsRune(" \t\"'\\$&;|<>()*?#!`", r) }) {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	command := "sqlgate --config " + dir + " config"
	if pool != "" {
		command += " --db-pool " + pool
	}
	return command
}
