package testdb

import (
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

// FreePort returns a loopback port that nothing listens on. It is below the
// range that the kernel gives to outgoing connections, so it stays free while a
// server restarts.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 10000 + rand.IntN(22000)
		if l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			must(t, l.Close())
			return port
		}
	}
	t.Fatal("found no free loopback port")
	return 0
}

// Process is a running program that cannot outlive the test process.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Start starts cmd in a process group of its own, which is killed when the test
// ends, or when the test process dies in any way.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p, err := start(cmd, syscall.SIGKILL)
	must(t, err)
	t.Cleanup(func() { p.Stop(syscall.SIGKILL) })
	return p
}

// start starts cmd, whose group gets fatal if the test process dies.
func start(cmd *exec.Cmd, fatal syscall.Signal) (*Process, error) {
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dismiss := atDeath(`kill -"$1" -"$2"`, strconv.Itoa(int(fatal)), strconv.Itoa(cmd.Process.Pid))
	p := &Process{cmd: cmd, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		dismiss()
		close(p.done)
	}()
	return p, nil
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop sends sig to the process's group, unless it has ended, and waits for its end.
func (p *Process) Stop(sig syscall.Signal) *os.ProcessState {
	select {
	case <-p.done:
	default:
		signalGroup(p.cmd.Process, sig)
		<-p.done
	}
	return p.cmd.ProcessState
}

// atDeath has a shell run script if this process dies before it calls dismiss.
// The shell waits on a pipe, which the kernel closes even after SIGKILL.
// Where there is no shell it does nothing.
func atDeath(script string, args ...string) (dismiss func()) {
	sh := exec.Command("/bin/sh", append([]string{"-c", "read -r _ || { " + script + "; }", "sh"}, args...)...)
	ownGroup(sh)
	pipe, err := sh.StdinPipe()
	if err != nil || sh.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(pipe, "\n")
		_ = sh.Wait()
	}
}
