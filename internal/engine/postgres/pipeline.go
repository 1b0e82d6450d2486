package postgres

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"sqlgate/internal/engine"
)

const (
	cancelGrace = time.Second            // how long a cancelled statement has to stop
	cancelRetry = 200 * time.Millisecond // a cancel that comes between two messages is lost
	// justHeard is how long after an answer the server is taken to be alive, without a look at the socket.
	justHeard   = time.Millisecond
	maxPrepared = 100
)

// errAbandoned means that a reader gave up on rows that were still coming.
var errAbandoned = errors.New("the rest of the result was abandoned")

// pipeline queues statements and sends them in one round trip. After an error
// the server skips the rest, so no statement runs without those before it.
type pipeline struct {
	pg   *pgconn.PgConn
	wire *pgproto3.Frontend

	// direct is true if no pooler stands between, so that names and state last.
	direct   bool
	prepared map[string]prepared // by text
	borrowed int                 // how many of them are not ours
	serial   int
	parsing  []string // the texts whose Parse is not yet answered

	steps  []reader  // one for each statement queued; nil if its answer is of no interest
	duplex bool      // read while sending: a server whose answers go unread stops reading too
	done   int       // how many steps of the last round trip completed
	heard  time.Time // when it ended
	status byte      // of the transaction: I, T or E

	broken  bool // the stream cannot be used again
	spoiled bool // the session must not serve another call
}

type prepared struct {
	name string
	ours bool
}

// reader takes the messages that answer one statement, and reports whether to go on.
type reader func(pgproto3.BackendMessage) bool

// lifetime is how long a parsed statement is kept.
type lifetime uint8

const (
	once     lifetime = iota
	borrowed          // a custom tool's: until a caller's own SQL could list it
	ours
)

func newPipeline(pg *pgconn.PgConn) pipeline {
	return pipeline{pg: pg, wire: pg.Frontend(), prepared: map[string]prepared{}, status: 'I'}
}

// parse queues a Parse unless sql is prepared, and returns the statement's name.
func (p *pipeline) parse(sql string, keep lifetime) string {
	name := ""
	if keep != once && p.direct {
		if s, ok := p.prepared[sql]; ok {
			return s.name
		}
		if keep == borrowed {
			if p.borrowed >= maxPrepared {
				p.forgetBorrowed()
			}
			p.borrowed++
		}
		p.serial++
		name = "sqlgate_" + strconv.Itoa(p.serial)
		p.prepared[sql] = prepared{name, keep == ours}
	}
	p.parsing = append(p.parsing, sql)
	p.wire.SendParse(&pgproto3.Parse{Name: name, Query: sql})
	return name
}

func (p *pipeline) forgetBorrowed() {
	if p.borrowed == 0 {
		return
	}
	for sql, s := range p.prepared {
		if !s.ours {
			p.wire.SendClose(&pgproto3.Close{ObjectType: 'S', Name: s.name})
			delete(p.prepared, sql)
		}
	}
	p.borrowed = 0
}

func (p *pipeline) bind(portal, sql string, keep lifetime, params ...[]byte) {
	p.wire.SendBind(&pgproto3.Bind{DestinationPortal: portal, PreparedStatement: p.parse(sql, keep), Parameters: params})
}

func (p *pipeline) execute(portal string, maxRows uint32, read reader) {
	p.wire.SendExecute(&pgproto3.Execute{Portal: portal, MaxRows: maxRows})
	p.steps = append(p.steps, read)
}

// queue adds one of sqlgate's own statements.
func (p *pipeline) queue(sql string, read reader, params ...[]byte) {
	p.bind("", sql, ours, params...)
	p.execute("", 0, read)
}

// queueOnce adds a statement that is not kept prepared.
func (p *pipeline) queueOnce(sql string, read reader, params ...[]byte) {
	p.bind("", sql, once, params...)
	p.execute("", 0, read)
}

// sync sends what is queued and reads every answer.
func (p *pipeline) sync(ctx context.Context) error {
	p.wire.SendSync(&pgproto3.Sync{})
	return p.roundTrip(ctx, nil)
}

// roundTrip returns the server's first error as a [*pgconn.PgError]. Answers beyond the steps go to rest.
func (p *pipeline) roundTrip(ctx context.Context, rest reader) error {
	if p.broken {
		return net.ErrClosed
	}
	finished := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { p.interrupt(finished) })
	p.done, p.broken = 0, true
	err := p.exchange(rest)
	if errors.Is(err, errAbandoned) || errors.Is(err, engine.ErrRowTooLarge) {
		go p.cancel()
	}
	close(finished)
	if !stop() {
		p.spoiled = true // a late cancel could strike the next call
		if err != nil {
			err = ctx.Err()
		}
	}
	for _, sql := range p.parsing {
		delete(p.prepared, sql)
	}
	clear(p.steps)
	p.steps, p.parsing, p.duplex = p.steps[:0], nil, false
	return err
}

// exchange sends what is queued and reads the answers.
func (p *pipeline) exchange(rest reader) error {
	if !p.duplex {
		if err := p.wire.Flush(); err != nil {
			return err
		}
		return p.receive(rest)
	}
	sent := make(chan error, 1)
	go func() { sent <- p.wire.Flush() }()
	err := p.receive(rest)
	if p.broken {
		_ = p.pg.Conn().SetWriteDeadline(time.Now()) // if it fails, so has the write
	}
	return cmp.Or(err, <-sent)
}

func (p *pipeline) receive(rest reader) error {
	var failure error
	for {
		msg, err := p.wire.Receive()
		if err != nil {
			var tooLarge *pgproto3.ExceededMaxBodyLenErr
			if errors.As(err, &tooLarge) {
				return engine.ErrRowTooLarge
			}
			return err
		}
		read := rest
		if p.done < len(p.steps) {
			read = p.steps[p.done]
		}
		switch m := msg.(type) {
		case *pgproto3.ParseComplete:
			p.parsing = p.parsing[1:]
		case *pgproto3.CommandComplete, *pgproto3.PortalSuspended, *pgproto3.EmptyQueryResponse:
			p.done++
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
			if isFatal(failure) {
				return failure
			}
		case *pgproto3.CopyInResponse, *pgproto3.CopyOutResponse:
			return &engine.Error{Code: "0A000", Message: "COPY from or to the client is not supported", Hint: "Use INSERT or SELECT."}
		case *pgproto3.ReadyForQuery:
			p.status, p.broken, p.heard = m.TxStatus, false, time.Now()
			return failure
		}
		if read != nil && !read(msg) {
			return errAbandoned
		}
	}
}

// interrupt stops the running statement, and stops waiting for a server that does not answer.
func (p *pipeline) interrupt(finished <-chan struct{}) {
	_ = p.pg.Conn().SetDeadline(time.Now().Add(cancelGrace))
	for {
		p.cancel()
		select {
		case <-finished:
			return
		case <-time.After(cancelRetry):
		}
	}
}

func (p *pipeline) cancel() {
	ctx, done := context.WithTimeout(context.Background(), cancelGrace)
	defer done()
	_ = p.pg.CancelRequest(ctx) // statement_timeout is the backstop
}

// onRow returns a reader that passes each row to f.
func onRow(f func(values [][]byte)) reader {
	return func(msg pgproto3.BackendMessage) bool {
		if row, ok := msg.(*pgproto3.DataRow); ok {
			f(row.Values)
		}
		return true
	}
}
