package testdb

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func postgres() flavour {
	return flavour{
		program: "postgres", scheme: "postgres", admin: "postgres", adminDB: "postgres",
		dataDirQuery: "SHOW data_directory",
		stop:         syscall.SIGINT,
		crash:        syscall.SIGQUIT, // unlike SIGKILL, it ends the backends and frees shared memory
		install: func(t testing.TB, s *Server) *exec.Cmd {
			return Command(t, "initdb", "--pgdata="+s.data(), "--no-sync", "--encoding=UTF8", "--locale=C",
				"--username=postgres", "--auth=scram-sha-256", "--pwfile="+filepath.Join(s.Dir, "password"))
		},
		serve: func(_ testing.TB, s *Server) *exec.Cmd {
			return exec.Command(s.program, "-D", s.data(), "--port="+strconv.Itoa(s.Port),
				"--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--timezone=UTC",
				"--fsync=off", "--full_page_writes=off", "--shared_buffers=32MB", "--max_connections=200")
		},
		create: func(name, password string) []string {
			return []string{
				"CREATE ROLE " + name + " LOGIN PASSWORD '" + password + "'",
				"CREATE DATABASE " + name + " OWNER " + name,
			}
		},
		drop: func(name string) string { return "DROP DATABASE " + name + " WITH (FORCE)" },
	}
}

// Standby starts a read-only streaming replica of a PostgreSQL server. Reach a
// database on it with db.Via(standby.Addr()).
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	standby := newServer(t, Postgres)
	t.Cleanup(standby.remove)
	standby.password = s.password
	standby.run(t, Command(t, "pg_basebackup", "--pgdata="+standby.data(), "--dbname="+s.admin().URL,
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync"))
	standby.startOnFreePort(t, nil)
	return standby
}
