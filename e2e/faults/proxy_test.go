package faults

import (
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"sqlgate/internal/testdb"
)

// proxy is the network between sqlgate and a database.
type proxy struct {
	*toxiproxy.Proxy
	db       database // as reached through the proxy
	accepted atomic.Int64
}

func newProxy(t *testing.T, db database) *proxy {
	t.Helper()
	address := "127.0.0.1:" + strconv.Itoa(testdb.FreePort(t))
	p := &proxy{db: db.via(address)}
	log := zerolog.New(io.Discard).Hook(zerolog.HookFunc(func(_ *zerolog.Event, _ zerolog.Level, message string) {
		if message == "Accepted client" {
			p.accepted.Add(1)
		}
	}))
	p.Proxy = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), log), "db", address, db.Addr())
	must(t, p.Start())
	t.Cleanup(p.Stop)
	return p
}

// cut closes every connection, and takes new ones.
func (p *proxy) cut(t *testing.T) {
	t.Helper()
	p.Stop()
	must(t, p.Start())
}

// stall loses all that is sent, on old connections and new, until resume.
func (p *proxy) stall(t *testing.T) (resume func()) {
	t.Helper()
	p.add(t, "timeout", "upstream")
	return func() { p.Toxics.ResetToxics(t.Context()) }
}

// filter loses each piece of a stream for which pass is false. Call it before the first connection.
func (p *proxy) filter(t *testing.T, stream string, pass func(data string) bool) {
	t.Helper()
	toxic := p.add(t, "tap", stream)
	p.Toxics.Lock()
	defer p.Toxics.Unlock()
	toxic.(*tap).pass = pass
}

func (p *proxy) add(t *testing.T, kind, stream string) toxics.Toxic {
	t.Helper()
	added, err := p.Toxics.AddToxicJson(strings.NewReader(`{"type": "` + kind + `", "stream": "` + stream + `"}`))
	must(t, err)
	return added.Toxic
}

// tap is the toxic behind filter.
type tap struct{ pass func(data string) bool }

func (x *tap) Pipe(stub *toxics.ToxicStub) {
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			if x.pass(string(chunk.Data)) {
				stub.Output <- chunk
			}
		}
	}
}

// counter counts the bytes of a stream.
type counter struct{ atomic.Int64 }

func (c *counter) add(data string) (pass bool) {
	c.Add(int64(len(data)))
	return true
}
