package oracle

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha512"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"

	"sqlgate/internal/engine"
)

const password = `a@b%zz%41#/?: &$x`

// server is a test double: Oracle's wire protocol with scripted replies, and no
// database. The real driver connects to it, so wrong use of the driver fails here.
type server struct {
	release  int         // 19 if zero
	zone     string      // DBTIMEZONE; +00:00 if empty
	tls      *tls.Config // for TCPS
	refuse   int         // the listener's error
	redirect string      // the listener's ADDRESS to go to
	script   map[string]reply

	t    testing.TB
	port string
	mu   sync.Mutex
	log  []event
	open []net.Conn
}

// event is something that the server was sent.
type event struct {
	what  string // a statement, or CONNECT, LOGON, FETCH, COMMIT, ROLLBACK, BREAK or LOGOFF
	form  form
	binds []string
}

func (s *server) start(t testing.TB) *server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.t = t
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				s.hangUp()
				return
			}
			s.mu.Lock()
			s.open = append(s.open, socket)
			s.mu.Unlock()
			running.Go(func() { s.serve(socket) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	return s
}

func (s *server) target() engine.Target {
	return engine.Target{Hostname: "127.0.0.1", Port: s.port, ServiceName: "pdb1", Username: "hr", Password: password}
}

func (s *server) hangUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.open {
		_ = socket.Close()
	}
}

func (s *server) record(e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, e)
}

// take returns the events since the last take.
func (s *server) take() []event {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log = nil
	return log
}

// Packet types.
const (
	packetAccept   = 2
	packetRefuse   = 4
	packetRedirect = 5
	packetData     = 6
	packetResend   = 11
	packetMarker   = 12
)

const sdu = 8192

// link is one client's connection. A failed read or write panics with io.EOF.
type link struct {
	*server
	socket   net.Conn
	accepted bool
	cursors  map[int]*result
	opened   int
	lobs     [][]byte
}

func (s *server) serve(socket net.Conn) {
	defer socket.Close()
	defer func() {
		if v := recover(); v != nil && v != any(io.EOF) {
			s.t.Errorf("the server could not read a request: %v", v)
		}
	}()
	l := &link{server: s, socket: socket, cursors: map[int]*result{}}
	if l.accept() && l.logon() {
		for l.answer(l.request()) {
		}
	}
}

func (l *link) read() (kind byte, body []byte) {
	head := make([]byte, 8)
	if _, err := io.ReadFull(l.socket, head); err != nil {
		panic(io.EOF)
	}
	size := binary.BigEndian.Uint32(head)
	if !l.accepted {
		size >>= 16
	}
	body = make([]byte, size-8)
	if _, err := io.ReadFull(l.socket, body); err != nil {
		panic(io.EOF)
	}
	return head[4], body
}

func (l *link) write(kind, flag byte, body ...byte) {
	size := uint32(len(body) + 8)
	if !l.accepted {
		size <<= 16
	}
	if _, err := l.socket.Write(append(append(binary.BigEndian.AppendUint32(nil, size), kind, flag, 0, 0), body...)); err != nil {
		panic(io.EOF)
	}
}

// request reads one request. The driver fills all its packets but the last.
func (l *link) request() *reader {
	r := &reader{}
	for {
		kind, body := l.read()
		if kind == packetMarker {
			continue // a break that came too late
		}
		if len(body) == 2 {
			panic(io.EOF)
		}
		if r.rest = append(r.rest, body[2:]...); len(body)-2 < sdu-64 {
			return r
		}
	}
}

func (l *link) send(w *writer) {
	for part := range slices.Chunk(w.Bytes(), sdu-10) {
		l.write(packetData, 0, append([]byte{0, 0}, part...)...)
	}
}

// fail reports an error as a server does: after a break and a reset.
func (l *link) fail(cursor int, e oraError) {
	l.write(packetMarker, 0, 1, 0, 1)
	if kind, _ := l.read(); kind != packetMarker {
		panic("no reset after a break")
	}
	l.write(packetMarker, 0, 1, 0, 2)
	l.send(new(writer).status(cursor, 0, e))
}

func (l *link) connectData() string {
	_, body := l.read()
	if len(body) == 62 { // a long descriptor follows in a packet of its own
		_, body = l.read()
		return string(body[2:])
	}
	return string(body[62:])
}

func (l *link) accept() bool {
	if plain := l.socket; l.tls != nil {
		// The listener hands the socket to a server process, which starts TLS afresh.
		l.socket = tls.Server(plain, l.tls)
		l.connectData()
		l.write(packetResend, 8)
		l.socket = tls.Server(plain, l.tls)
	}
	l.record(event{what: "CONNECT", binds: []string{l.connectData()}})
	if l.refuse != 0 {
		text := fmt.Sprintf("(DESCRIPTION=(ERR=%d))", l.refuse)
		l.write(packetRefuse, 0, append([]byte{34, 0, 0, byte(len(text))}, text...)...)
		return false
	}
	if l.redirect != "" {
		l.write(packetRedirect, 0, append([]byte{0, byte(len(l.redirect))}, l.redirect...)...)
		return false
	}
	body := make([]byte, 33)
	binary.BigEndian.PutUint16(body, 317)
	body[13] = 41 // where its data would start
	binary.BigEndian.PutUint32(body[24:], sdu)
	binary.BigEndian.PutUint32(body[28:], sdu)
	l.write(packetAccept, 0, body...)
	l.accepted = true
	return true
}

// logon agrees on the protocol and the types, and checks the password by its 12c verifier.
func (l *link) logon() bool {
	l.request()
	capabilities := make([]byte, 40)
	capabilities[4], capabilities[7], capabilities[15], capabilities[16], capabilities[27], capabilities[37] = 32, 12, 1, 1, 1, 32
	w := new(writer).raw(1, 6, 0).raw([]byte("x86_64/Linux 2.4.xx\x00")...).raw(0x69, 0x03, 1, 0, 0) // AL32UTF8
	w.raw(0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x07, 0xd0)                                              // AL16UTF16
	l.send(w.chunks(capabilities).chunks([]byte{2, 1, 0, 0, 0, 0, 4}))
	l.request()
	l.send(new(writer).raw(2, 128, 0, 0, 0, 60, 60, 60, 128, 0, 0, 0, 0, 0))

	salt, serverKey := bytes.Repeat([]byte{7}, 16), bytes.Repeat([]byte{9}, 32)
	speedy, _ := pbkdf2.Key(sha512.New, password, slices.Concat(salt, []byte("AUTH_PBKDF2_SPEEDY_KEY")), 4096, 64)
	verifier := sha512.Sum512(append(speedy, salt...))
	l.request()
	l.send(new(writer).pairs(18453, "AUTH_SESSKEY", fmt.Sprintf("%X", crypt(cipher.NewCBCEncrypter, verifier[:32], serverKey)),
		"AUTH_VFR_DATA", fmt.Sprintf("%X", salt), "AUTH_PBKDF2_CSK_SALT", fmt.Sprintf("%X", salt),
		"AUTH_PBKDF2_VGEN_COUNT", "4096", "AUTH_PBKDF2_SDER_COUNT", "3").status(0, 0, oraError{}))

	r, sent := l.request().skip("bbbbiib"), map[string]string{}
	count := r.int()
	user := string(r.skip("bb").chunks())
	for range count {
		key := r.sized()
		sent[key] = r.sized()
		r.int()
	}
	l.record(event{what: "LOGON", binds: []string{user, sent["PROXY_CLIENT_NAME"]}})
	clientKey := crypt(cipher.NewCBCDecrypter, verifier[:32], unhex(sent["AUTH_SESSKEY"]))
	key, _ := pbkdf2.Key(sha512.New, fmt.Sprintf("%X%X", clientKey, serverKey), salt, 3, 32)
	if !bytes.HasPrefix(crypt(cipher.NewCBCDecrypter, key, unhex(sent["AUTH_PASSWORD"]))[16:], []byte(password)) {
		l.fail(0, oraError{code: 1017, message: "ORA-01017: invalid username/password; logon denied"})
		return false
	}
	version := cmp.Or(l.release, 19) << 24
	w = new(writer).pairs(0, "AUTH_SESSION_ID", "7", "AUTH_SERIAL_NUM", "1", "AUTH_VERSION_NO", strconv.Itoa(version))
	w.raw(23, 5).ints(1).raw(0).ints(1).raw(0).sized("").sized("AMERICAN").ints(16, 0) // the session's language
	l.send(w.status(0, 0, oraError{}))
	l.request()
	l.send(new(writer).raw(8).sized("Oracle").ints(version).raw(9).ints(1, 0))
	return true
}

func crypt(mode func(cipher.Block, []byte) cipher.BlockMode, key, data []byte) []byte {
	block, _ := aes.NewCipher(key)
	out := make([]byte, len(data))
	mode(block, make([]byte, 16)).CryptBlocks(out, data)
	return out
}

func unhex(s string) []byte {
	b, err := hex.DecodeString(s)
	if err != nil {
		panic(err)
	}
	return b
}
