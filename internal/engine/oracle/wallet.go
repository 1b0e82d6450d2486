package oracle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sijms/go-ora/v2/configurations"

	"sqlgate/internal/engine"
)

const (
	walletFile     = "cwallet.sso" // the auto-login wallet, which needs no password
	maxWalletBytes = 4 << 20
)

// zipFile returns a reader of the files in a wallet zip, which it holds in memory.
func zipFile(name string) (func(string) ([]byte, error), error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give the wallet as it was downloaded", name, err)
	}
	return func(want string) ([]byte, error) {
		// A wallet that was unpacked and zipped again has its files in a folder.
		i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(path.Base(f.Name), want) })
		if i < 0 {
			return nil, fmt.Errorf("%s in %s: %w", want, name, fs.ErrNotExist)
		}
		if archive.File[i].UncompressedSize64 > maxWalletBytes {
			return nil, fmt.Errorf("%s in %s is over 4 MiB; give the wallet as it was downloaded", want, name)
		}
		r, err := archive.File[i].Open()
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return io.ReadAll(r)
	}, nil
}

var walletDirectory = regexp.MustCompile(`(?i)DIRECTORY\s*=\s*"?([^")]+)`)

// loadTLS trusts the authorities in the wallet and in caFile or, with neither, the system's.
func (t *target) loadTLS(caFile string) (*tls.Config, error) {
	config, err := engine.TLSConfig("", caFile)
	if err != nil {
		return nil, err
	}
	security := t.addresses[0].security
	read, dir := t.read, cmp.Or(t.walletFolder, security.get("MY_WALLET_DIRECTORY"), security.get("WALLET_LOCATION"))
	if m := walletDirectory.FindStringSubmatch(dir); m != nil { // JDBC's (SOURCE=(METHOD=FILE)(METHOD_DATA=(DIRECTORY=...)))
		dir = strings.TrimSpace(m[1])
	}
	if dir != "" {
		read = folder(strings.TrimSuffix(strings.TrimPrefix(dir, "file:"), walletFile))
	}
	if read == nil {
		return config, nil
	}
	data, err := read(walletFile)
	if errors.Is(err, fs.ErrNotExist) && dir == "" {
		return config, nil
	}
	if err == nil {
		err = addWallet(config, data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the wallet: %w; it must be an auto-login wallet (orapki wallet create -auto_login)", err)
	}
	return config, nil
}

func addWallet(config *tls.Config, data []byte) error {
	wallet, err := readWallet(data)
	if err != nil {
		return err
	}
	if config.RootCAs == nil && len(wallet.Certificates) > 0 {
		config.RootCAs = x509.NewCertPool()
	}
	for _, der := range wallet.Certificates {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			continue // wallets carry old public roots that Go rejects
		}
		config.RootCAs.AddCert(certificate)
		for _, der := range wallet.PrivateKeys {
			if key, err := x509.ParsePKCS1PrivateKey(der); err == nil && key.PublicKey.Equal(certificate.PublicKey) {
				config.Certificates = append(config.Certificates, tls.Certificate{Certificate: [][]byte{certificate.Raw}, PrivateKey: key})
			}
		}
	}
	return nil
}

// readWallet goes through a private file, the only form that the driver reads.
func readWallet(data []byte) (wallet *configurations.Wallet, err error) {
	file, err := os.CreateTemp("", "sqlgate-wallet-")
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = os.Remove(file.Name())
		if recover() != nil {
			err = errors.New(walletFile + " is damaged")
		}
	}()
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return configurations.NewWallet(file.Name())
}
