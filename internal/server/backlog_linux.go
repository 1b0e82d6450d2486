package server

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// emptyBacklog prepares l to be closed. Closing resets the connections that the
// kernel has made and we have not yet accepted, though their requests are sent.
// So new handshakes are ignored until those are accepted; a client that repeats
// one is then refused outright, which lets a proxy try another replica.
func emptyBacklog(l net.Listener) {
	tcp, ok := l.(*net.TCPListener)
	if !ok {
		return
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return
	}
	const flagsOffset, syn = 13, 2 // in the TCP header
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: 1<<32 - 1},
	}
	_ = raw.Control(func(fd uintptr) { // fails only if l is closed already
		if unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]}) != nil {
			return
		}
		for range 50 {
			time.Sleep(20 * time.Millisecond)
			// Of a listener, Unacked is the number of connections that wait.
			if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err != nil || info.Unacked == 0 {
				return
			}
		}
	})
}
