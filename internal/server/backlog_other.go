//go:build !linux

package server

import "net"

// emptyBacklog needs Linux's socket filters.
func emptyBacklog(net.Listener) {}
