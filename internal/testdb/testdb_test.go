package testdb

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestNew(t *testing.T) {
	Each(t, func(t *testing.T, db *DB) {
		db.Exec(t, "CREATE TABLE t (id int, note varchar(9))", "INSERT INTO t VALUES (1, NULL)")
		if diff := cmp.Diff([][]string{{"1", "NULL"}}, db.Query(t, "SELECT * FROM t")); diff != "" {
			t.Error(diff)
		}
		if _, err := New(t, db.Kind).query("SELECT * FROM t"); err == nil {
			t.Error("a second database has the first one's table")
		}
		if db.Kind == SQLite {
			return
		}
		if _, _, err := db.As(db.Name, "wrong").connect(); err == nil {
			t.Error("a wrong password signed in")
		}
		if target := db.Target(); target.Password == "" || strings.Contains(target.URL, target.Password) {
			t.Errorf("the password is not apart from the URL: %+v", target)
		}
	})
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dump.sql")
	must(t, os.WriteFile(path, []byte("\ufeffCREATE DATABASE other;\nUSE other;\nCREATE TABLE t (note varchar(9));\nINSERT INTO t VALUES ('é');\n"), 0o600))
	Each(t, func(t *testing.T, db *DB) {
		db.Load(t, path)
		if got := db.Value(t, "SELECT note FROM t"); got != "é" {
			t.Errorf("got %q", got)
		}
	}, SQLite, Postgres, MariaDB, MySQL)
}

func TestRestart(t *testing.T) {
	for kind, show := range map[Kind]string{Postgres: "SHOW max_connections", MariaDB: "SELECT @@max_connections", MySQL: "SELECT @@max_connections"} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := NewServer(t, kind)
			db := s.New(t)
			s.Stop()
			if _, err := db.query(show); err == nil {
				t.Fatal("a stopped server answered")
			}
			s.Start(t, "max_connections=33")
			if got := db.Value(t, show); got != "33" {
				t.Errorf("max_connections is %s", got)
			}
		})
	}
}

func TestStandby(t *testing.T) {
	s := NewServer(t, Postgres)
	db := s.New(t)
	if got := db.Via(s.Standby(t).Addr()).Value(t, "SELECT pg_is_in_recovery()"); got != "true" {
		t.Errorf("in recovery: %s", got)
	}
}

// again prepares to run the current test in a child process that has env.
func again(t *testing.T, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "TESTDB_CHILD=1"), env...)
	return cmd
}

func TestServerDiesWithTestProcess(t *testing.T) {
	if os.Getenv("TESTDB_CHILD") != "" {
		s := NewServer(t, Postgres)
		fmt.Println(s.Addr(), s.Dir)
		time.Sleep(time.Hour)
	}
	Program(t, "postgres")
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	child := again(t)
	child.Stdout = w
	process := Start(t, child)
	must(t, w.Close())
	var addr, dir string
	_, err = fmt.Fscanf(r, "=== RUN "+t.Name()+"\n%s %s\n", &addr, &dir)
	must(t, err)
	process.Stop(syscall.SIGKILL)

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn, dialErr := net.Dial("tcp", addr)
		if dialErr == nil {
			must(t, conn.Close())
		}
		_, statErr := os.Stat(dir)
		if dialErr != nil && statErr != nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the server or its folder remains: dial: %v, stat: %v", dialErr, statErr)
		}
	}
}

func TestMissingProgram(t *testing.T) {
	if os.Getenv("TESTDB_CHILD") != "" {
		Program(t, "no-such-program")
	}
	out, err := again(t, "CI=").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "1 skipped for want of no-such-program") {
		t.Errorf("outside CI: %v\n%s", err, out)
	}
	out, err = again(t, "CI=true").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "no-such-program is not installed") {
		t.Errorf("under CI: %v\n%s", err, out)
	}
}
