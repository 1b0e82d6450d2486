package oracle

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sqlgate/internal/cli"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

// asCommand is set in the environment of a copy of the tests that is to be sqlgate itself.
const asCommand = "ORACLE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main(map[string]engine.Driver{"oracle": Driver()}))
	}
	os.Exit(testdb.Main(m))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(event{})); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func mentions(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func engineError(t testing.TB, err error) engine.Error {
	t.Helper()
	e, ok := errors.AsType[*engine.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *engine.Error", err)
	}
	return *e
}

func connect(t testing.TB, target engine.Target) (engine.Conn, error) {
	db, err := open(target)
	if err != nil {
		return nil, err
	}
	c, err := db.Connect(t.Context(), false)
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

// begin starts s and returns a connection within txn, with the events so far taken.
func (s *server) begin(t testing.TB, txn engine.Txn) engine.Conn {
	t.Helper()
	c, err := connect(t, s.start(t).target())
	must(t, err)
	must(t, c.Begin(t.Context(), &txn))
	s.take()
	return c
}

// trail takes the events, and returns the first line of each.
func (s *server) trail() (lines []string) {
	for _, e := range s.take() {
		switch e.what {
		case beginSQL:
			e.what = "begin, read-only " + e.binds[10]
		case outputSQL:
			e.what = "output"
		case "FETCH":
			e.what += " " + e.binds[0]
		}
		line, _, _ := strings.Cut(e.what, "\n")
		lines = append(lines, line)
	}
	return lines
}

func statement(t testing.TB, sql string) *engine.Statement {
	t.Helper()
	statements, err := sqltext.Oracle.SplitBinds(sql)
	must(t, err)
	return &engine.Statement{Statement: statements[0]}
}

func run(t testing.TB, c engine.Conn, sql string) ([]string, error) {
	t.Helper()
	var out sink
	_, err := c.Exec(t.Context(), statement(t, sql), &out)
	return out.lines, err
}

// sink keeps a line for each header, row and notice.
type sink struct {
	lines      []string
	kinds      []engine.ValueKind
	rows, most int
}

func (s *sink) Notice(text string) { s.lines = append(s.lines, "notice: "+text) }

func (s *sink) Columns(columns []engine.Column) {
	var fields []string
	for _, c := range columns {
		fields = append(fields, c.Name+" "+c.Type)
	}
	s.lines = append(s.lines, strings.Join(fields, "|"))
}

func (s *sink) Row(values []engine.Value) bool {
	var fields []string
	for _, v := range values {
		s.kinds = append(s.kinds, v.Kind)
		switch v.Kind {
		case engine.Null:
			fields = append(fields, "NULL")
		case engine.Binary:
			fields = append(fields, fmt.Sprintf("0x%x", v.Data))
		default:
			fields = append(fields, string(v.Data))
		}
	}
	s.lines = append(s.lines, strings.Join(fields, "|"))
	s.rows++
	return s.rows != s.most
}
