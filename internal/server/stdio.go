package server

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/auth"
	"sqlgate/internal/guard"
)

const idInUse = "a call with this id is still running, so this one did not run; give each call its own id"

// Stdio serves one caller, a message to a line, until in or ctx ends. It returns
// when the calls in flight have been answered.
func Stdio(ctx context.Context, opts Options, caller *auth.Caller, in io.Reader, out io.Writer) error {
	p := &pipe{
		caller: caller, out: out, messages: make(chan jsonrpc.Message), stop: ctx.Done(), closed: make(chan struct{}),
		pending: map[jsonrpc.ID]bool{},
	}
	p.answered = sync.NewCond(&p.mu)
	go p.readLines(bufio.NewReader(in))
	session, err := newProtocol(opts.Tools, opts.Version, opts.Log).Connect(context.WithValue(ctx, peerKey{}, p), p, nil)
	if err != nil {
		return err
	}
	return session.Wait()
}

// pipe is the [peer] and the transport of Stdio. The SDK's own transport ends
// the session at a malformed line, and cancels its calls when the input ends.
type pipe struct {
	caller   *auth.Caller
	out      io.Writer
	messages chan jsonrpc.Message
	stop     <-chan struct{}
	closed   chan struct{}
	close    sync.Once

	mu       sync.Mutex // also orders writes to out
	answered *sync.Cond
	pending  map[jsonrpc.ID]bool // calls read and not answered
	broken   bool
	client   string
}

func (*pipe) run(work func()) { work() }

func (p *pipe) origin() guard.Origin {
	p.mu.Lock()
	defer p.mu.Unlock()
	return guard.Origin{Caller: p.caller, ECID: rand.Text(), Client: p.client}
}

func (p *pipe) greet(client string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.client = client
}

// begin adds nothing: within one session, the SDK cancels calls itself.
func (*pipe) begin(ctx context.Context, _ jsonrpc.ID) (context.Context, func()) {
	return ctx, func() {}
}

func (*pipe) carry(result *textResult) mcp.Result { return result }

func (p *pipe) readLines(in *bufio.Reader) {
	defer close(p.messages)
	for {
		line, err := readLine(in)
		if message := p.decode(line); message != nil {
			select {
			case p.messages <- message:
			case <-p.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps little more than maxBodyBytes of a longer line.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= maxBodyBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns the message on a line. If there is a fault, it answers and returns nil.
func (p *pipe) decode(line []byte) jsonrpc.Message {
	fault := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest}
	switch text := trimMessage(line); {
	case len(line) > maxBodyBytes:
		fault.Message = tooLarge
	case len(text) == 0:
		return nil
	case text[0] == '[':
		fault.Message = noBatches
	default:
		message, err := jsonrpc.DecodeMessage(text)
		if err == nil {
			err = oneValue(text)
		}
		if err == nil {
			return message
		}
		fault = malformed(text, err.Error())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refuse(fault)
	return nil
}

// refuse answers a message that the SDK will not see. p.mu is held.
func (p *pipe) refuse(fault *jsonrpc.Error) {
	_ = json.NewEncoder(p.out).Encode(errorReply{"2.0", nil, fault}) // a broken output fails the next reply too
}

// Connect implements [mcp.Transport].
func (p *pipe) Connect(context.Context) (mcp.Connection, error) { return p, nil }

// SessionID implements [mcp.Connection].
func (*pipe) SessionID() string { return "" }

// Read implements [mcp.Connection]. It holds back the end of the input until
// every call has been answered.
func (p *pipe) Read(context.Context) (jsonrpc.Message, error) {
	for message := p.next(); message != nil; message = p.next() {
		if p.admit(message) {
			return message, nil
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.pending) > 0 && !p.broken {
		p.answered.Wait()
	}
	return nil, io.EOF
}

// next returns nil at the end of the input.
func (p *pipe) next() (message jsonrpc.Message) {
	select {
	case message = <-p.messages:
	case <-p.stop:
	case <-p.closed:
	}
	return message
}

// admit notes a call as pending. It refuses one whose id is in use, which the SDK would never answer.
func (p *pipe) admit(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending[request.ID] {
		p.refuse(&jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: idInUse})
		return false
	}
	p.pending[request.ID] = true
	return true
}

// Write implements [mcp.Connection].
func (p *pipe) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		_, err = p.out.Write(append(line, '\n'))
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(p.pending, response.ID)
	}
	p.broken = p.broken || err != nil
	p.answered.Signal()
	return err
}

// Close implements [mcp.Connection].
func (p *pipe) Close() error {
	p.close.Do(func() { close(p.closed) })
	return nil
}
