package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sqlgate/internal/engine"
)

// Levels of native encryption and checksums.
const (
	accepted = "ACCEPTED"
	required = "REQUIRED"
)

// target is an [engine.Target] with its aliases and files resolved.
type target struct {
	user, password       string
	addresses            []address
	balance              bool // try the addresses in random order
	listed               bool // there are several descriptions
	encryption, checksum string

	// read gives the files beside tnsnames.ora, from a folder or a wallet zip. It may be nil.
	read         func(name string) ([]byte, error)
	walletFolder string
}

func readTarget(from engine.Target) (*target, error) {
	t := &target{password: from.Password, encryption: accepted, checksum: accepted}
	if from.TNSDirectory != "" {
		t.read = folder(from.TNSDirectory)
	}
	var (
		setting string
		err     error
	)
	switch {
	case from.WalletZip != "":
		setting = "db.wallet.zip.path"
		if t.read, err = zipFile(from.WalletZip); err == nil {
			setting, err = "db.wallet.zip.service", t.addAlias(from.WalletService)
		}
	case from.URL != "":
		setting, err = "db.customURL", t.addURL(strings.TrimSpace(from.URL))
	case from.TNSAlias != "" || from.TNSDirectory != "":
		setting, err = "db.tnsAliasName", t.addAlias(from.TNSAlias)
	default:
		setting = "db.hostname, db.port and db.servicename or db.sid"
		data := pair{key: "SERVICE_NAME", value: from.ServiceName}
		if from.ServiceName == "" {
			data = pair{key: "SID", value: from.SID}
		}
		err = t.addHosts("TCP", [][2]string{{cmp.Or(from.Hostname, "localhost"), from.Port}}, []pair{data}, nil)
	}
	if err == nil && len(t.addresses) == 0 {
		err = errors.New("the descriptor has no ADDRESS")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	t.user = cmp.Or(from.Username, t.user)
	return t, nil
}

func folder(dir string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		return os.ReadFile(name)
	}
}

func (t *target) addAlias(alias string) error {
	if t.read == nil {
		return errors.New("a TNS alias needs the folder of tnsnames.ora; set db.tnsDirectory, or add ?TNS_ADMIN=FOLDER to the URL")
	}
	entry, err := lookUp(alias, t.read)
	if err != nil {
		return err
	}
	if err := t.addConnectString(entry, options{}); err != nil {
		return fmt.Errorf("%s in tnsnames.ora: %w", alias, err)
	}
	return nil
}

// addHosts adds an address for each host and port.
func (t *target) addHosts(protocol string, hosts [][2]string, connectData, security []pair) error {
	description := pair{children: []pair{{key: "CONNECT_DATA", children: connectData}, {key: "SECURITY", children: security}}}
	for _, h := range hosts {
		p := pair{children: []pair{{key: "PROTOCOL", value: protocol}, {key: "HOST", value: h[0]}, {key: "PORT", value: h[1]}}}
		if err := t.addAddress(p, description); err != nil {
			return err
		}
	}
	return nil
}
