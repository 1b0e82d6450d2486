package sqlite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"sqlgate/internal/engine"
)

func TestConnect(t *testing.T) {
	connect := func(path string) error {
		db, _ := open(engine.Target{URL: "sqlite:" + path})
		conn, err := db.Connect(t.Context(), false)
		if err == nil {
			conn.Close()
		}
		return err
	}
	path := filepath.Join(t.TempDir(), "a b?#%.db")
	if err := connect(path); err == nil || !strings.Contains(err.Error(), "never creates") {
		t.Errorf("a missing file: %v", err)
	}

	writer, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := writer.Exec("CREATE TABLE t (n); BEGIN EXCLUSIVE"); err != nil {
		t.Fatal(err)
	}
	if err := connect(path); err != nil {
		t.Errorf("a locked file: %v", err)
	}

	if err := os.WriteFile(path+".txt", []byte(strings.Repeat("text ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := connect(path + ".txt"); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("a file of another kind: %v", err)
	}
}
