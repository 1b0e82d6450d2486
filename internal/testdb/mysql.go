package testdb

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
)

func mariadb() flavour {
	f := mysqlFamily("mariadbd", "mariadb", "--innodb-log-file-size=16M", "--character-set-server=utf8mb4")
	f.install = func(t testing.TB, s *Server) *exec.Cmd {
		return Command(t, "mariadb-install-db", slices.Concat(mysqlArgs(s), []string{"--skip-test-db", "--innodb-log-file-size=16M"})...)
	}
	return f
}

func mysql() flavour {
	const smallLog = "--innodb-redo-log-capacity=16M"
	f := mysqlFamily("mysqld", "mysql", smallLog, "--loose-mysqlx=off", "--performance-schema=off")
	f.install = func(_ testing.TB, s *Server) *exec.Cmd {
		return exec.Command(s.program, append(mysqlArgs(s), "--initialize", smallLog)...)
	}
	return f
}

// mysqlArgs returns the options that both servers take, when installing and when serving.
func mysqlArgs(s *Server) []string {
	args := []string{"--no-defaults", "--datadir=" + s.data(), "--skip-name-resolve", "--skip-log-bin",
		"--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=2", "--innodb-flush-method=nosync",
		"--innodb-doublewrite=0", "--innodb-use-native-aio=0", "--tmpdir=" + s.Dir}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root") // no other account can read programs under root's home
	}
	return args
}

func mysqlFamily(program, scheme string, options ...string) flavour {
	return flavour{
		program: program, scheme: scheme, admin: "admin", adminDB: "mysql",
		dataDirQuery: "SELECT @@datadir",
		stop:         syscall.SIGTERM,
		crash:        syscall.SIGKILL,
		serve: func(t testing.TB, s *Server) *exec.Cmd {
			initFile := filepath.Join(s.Dir, "init.sql")
			must(t, os.WriteFile(initFile, []byte(
				"CREATE USER IF NOT EXISTS admin IDENTIFIED BY '"+s.password+"';\n"+
					"GRANT ALL ON *.* TO admin WITH GRANT OPTION;\n"), 0o600))
			return exec.Command(s.program, slices.Concat(mysqlArgs(s), options, []string{
				"--init-file=" + initFile, "--bind-address=127.0.0.1", "--port=" + strconv.Itoa(s.Port),
				"--socket=" + filepath.Join(s.Dir, "socket"), "--secure-file-priv=" + s.Dir,
				"--max-connections=200", "--max-allowed-packet=1G", "--default-time-zone=+00:00",
			})...)
		},
		create: func(name, password string) []string {
			return []string{
				"CREATE DATABASE " + name,
				"CREATE USER " + name + " IDENTIFIED BY '" + password + "'",
				"GRANT ALL ON " + name + ".* TO " + name,
			}
		},
	}
}
