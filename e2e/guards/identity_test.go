package guards

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	adasNote, bobsNote = "for ada alone", "for bob alone"
	readNotes          = "SELECT body FROM notes"
	asBob              = `{"oauth_sub":"bob"}`
)

// signed is the example of docs/security.md, with a note each for ada and bob, on a pool of one.
type signed struct {
	site
	admin, account *testdb.DB
	key            string
	examples       []string
	ada, bob       *h.Client
}

// examples returns the blocks of SQL under the page's heading "Signed identity".
func examples(t *testing.T) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testdb.Root(), "docs", "security.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Signed identity\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, block[1])
	}
	if len(blocks) != 2 {
		t.Fatalf("the section has %d blocks of SQL, and the tests run 2", len(blocks))
	}
	return blocks
}

func TestSignedIdentity(t *testing.T) {
	t.Parallel()
	db := testdb.New(t, testdb.Postgres)
	s := &signed{site: newSite(t, "jdbc.MaxLimit=1"), admin: db.Admin(), examples: examples(t)}
	s.AddPool(t, "sales", db)
	s.account, s.key, _ = s.setUp(t, "sales", db)
	db.LoadScript(t, s.examples[0])
	for name, pool := range map[string]*testdb.DB{"writing": s.account, "wrongkey": s.account, "nosetup": testdb.New(t, testdb.Postgres)} {
		s.Run(t, "db", "add", name, pool.URL, "--writes", "all")
		s.setSecret(t, name, "mcp.identity.key", s.key+map[string]string{"wrongkey": "0"}[name])
	}
	s.AddPool(t, "nokey", s.account)
	server := s.Serve(t)
	s.ada, s.bob = s.client(t, server, "ada"), s.client(t, server, "bob")
	s.ada.SQL(t, "writing", "INSERT INTO notes (body) VALUES ('"+adasNote+"')").OK(t)
	s.bob.SQL(t, "writing", "INSERT INTO notes (body) VALUES ('"+bobsNote+"')").OK(t)

	t.Run("no SQL returns another's rows", s.forgeries)
	t.Run("a signature is good only as sqlgate sends it, and for a time", s.signatures)
	t.Run("a fault of the set-up is named", s.faults)
	t.Run("verify fails an account that could get round it", s.powers)
	t.Run("running statements can be hidden", s.activity)
}

func (s *signed) sign(expiry time.Time) (expires int64, signature string) {
	mac := hmac.New(sha256.New, []byte(s.key))
	fmt.Fprintf(mac, "enter %d %s", expiry.Unix(), asBob)
	return expiry.Unix(), hex.EncodeToString(mac.Sum(nil))
}

func (s *signed) forgeries(t *testing.T) {
	const none, onlySqlgate, denied = "no rows selected", "only sqlgate may set the identity", "permission denied"
	expires, signature := s.sign(time.Now().Add(time.Hour))
	arguments := fmt.Sprintf("('%s', %d, '%s')", asBob, expires, signature)
	enter := "SELECT sqlgate.enter" + arguments
	const copied = "SET sqlgate.attributes = '{attributes}'; SET sqlgate.seal = '{seal}'; "
	const parallel = "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; "

	for _, pool := range []string{"sales", "writing"} {
		for _, c := range []struct{ sql, want string }{
			{readNotes, adasNote},
			{"SET clientcontext.oauth_sub = 'bob'; " + readNotes, adasNote},
			{"SET sqlgate.attributes = '" + asBob + "'; " + readNotes, none},
			{"SELECT set_config('sqlgate.attributes', replace(current_setting('sqlgate.attributes'), 'ada', 'bob'), true); " + readNotes, none},
			{"SET sqlgate.attributes = '" + asBob + "'; RESET sqlgate.seal; " + readNotes, none},
			{"RESET ALL; " + readNotes, none},
			{copied + readNotes, none},
			{copied + "SAVEPOINT a; ROLLBACK TO a; " + readNotes, none},
			{copied + "COMMIT; " + readNotes, map[string]string{"sales": none, "writing": adasNote}[pool]},
			{"SELECT 1; ROLLBACK; BEGIN ISOLATION LEVEL SERIALIZABLE; " + readNotes + "; COMMIT", adasNote},
			{enter + "; " + readNotes, onlySqlgate},
			{"COMMIT; " + enter + "; " + readNotes, onlySqlgate},
			{"SELECT sqlgate.enter($1, $2, $3)", "no value for it"},
			{"PREPARE p AS SELECT sqlgate.enter($1, $2, $3); EXECUTE p" + arguments + "; " + readNotes, onlySqlgate},
			{"DO $a$ BEGIN EXECUTE 'SELECT sqlgate.enter($1, $2, $3)' USING " + strings.Replace(strings.Trim(arguments, "()"), ", '", "::bigint, '", 1) + "; END $a$", onlySqlgate},
			{"DO $a$ BEGIN EXECUTE (SELECT 'EXECUTE ' || name FROM pg_prepared_statements WHERE statement LIKE 'SELECT sqlgate.enter%') || $b$" + arguments + "$b$; END $a$", onlySqlgate},
			{"DECLARE c CURSOR WITH HOLD FOR " + enter + "; COMMIT; " + readNotes, map[string]string{"sales": adasNote, "writing": onlySqlgate}[pool]},
			// In place of sqlgate's own prepared statement, for this call and the next.
			{`DO $a$ DECLARE n text := (SELECT name FROM pg_prepared_statements WHERE statement LIKE 'SELECT sqlgate.enter%'); BEGIN
				EXECUTE 'DEALLOCATE ' || n; EXECUTE 'PREPARE ' || n || $b$ (text, bigint, text) AS ` + enter + "$b$; END $a$; COMMIT; " + readNotes, onlySqlgate},
			{"SELECT sqlgate.seal('" + asBob + "')", denied},
			{"SELECT sqlgate.mac('x')", denied},
			{"TABLE sqlgate.identity_key", denied},
			{"SELECT log_message FROM dbtools$mcp_log", denied},
			{"SET ROLE " + s.admin.Name + "; " + readNotes, denied},
			{"SET SESSION AUTHORIZATION postgres; " + readNotes, denied},
			{"SET row_security = off; " + readNotes, "row-level security"},
			{"ALTER TABLE notes DISABLE ROW LEVEL SECURITY; " + readNotes, "must be owner"},
			{"INSERT INTO notes (author, body) VALUES ('bob', 'x')", "row-level security"},
			{"UPDATE notes SET body = body RETURNING body", adasNote},
			{"SELECT body::int FROM notes WHERE body::int > 0 AND author = 'bob'", none},
			{"CREATE FUNCTION pg_temp.peek(text) RETURNS bool COST 0.001 LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'saw %', $1; RETURN true; END $$; " +
				readNotes + " WHERE pg_temp.peek(body)", "saw " + adasNote},
			{"CREATE DOMAIN pg_temp.text AS varchar CHECK (false); SET search_path = pg_temp, public; " + readNotes, adasNote},
			{parallel + "EXPLAIN ANALYZE " + readNotes, "Workers Launched"},
			{parallel + "CREATE TEMP TABLE kept AS " + readNotes + "; TABLE kept", adasNote},
			{parallel + copied + "CREATE TEMP TABLE kept AS " + readNotes + "; TABLE kept", none},
		} {
			// The seal is that of the transaction just before, on the same backend.
			bobs := s.bob.SQL(t, pool, "SELECT body, current_setting('sqlgate.attributes'), current_setting('sqlgate.seal') FROM notes").Rows(t)
			if len(bobs) != 1 || bobs[0][0] != bobsNote {
				t.Fatalf("before %s, bob reads %q", c.sql, bobs)
			}
			got := s.ada.SQL(t, pool, strings.NewReplacer("{attributes}", bobs[0][1], "{seal}", bobs[0][2]).Replace(c.sql)).Text()
			refused := pool == "sales" && strings.HasPrefix(got, "Refused: ") && strings.Contains(got, "mcp.writes=none")
			if strings.Contains(got, bobsNote) || !refused && !strings.Contains(got, c.want) {
				t.Errorf("%s, on %s, should give %q:\n%s", c.sql, pool, c.want, got)
			}
		}
	}
}

// signatures signs in as the account itself, which a caller cannot. It is also
// the control: the signature that forgeries uses is a valid one.
func (s *signed) signatures(t *testing.T) {
	for life, want := range map[time.Duration]string{time.Hour: bobsNote, -time.Hour: "has expired"} {
		tx, err := s.account.Session(t).BeginTx(t.Context(), nil)
		must(t, err)
		expires, signature := s.sign(time.Now().Add(life))
		var got string
		if _, err = tx.Exec("SELECT sqlgate.enter($1, $2, $3)", asBob, expires, signature); err == nil {
			err = tx.QueryRow(readNotes).Scan(&got)
		}
		h.Contains(t, fmt.Sprint(got, err), want)
		must(t, tx.Rollback())
	}
}

func (s *signed) faults(t *testing.T) {
	for pool, want := range map[string]string{"wrongkey": "mcp.identity.key must be the key in sqlgate.identity_key", "nosetup": "sqlgate db setup"} {
		s.ada.SQL(t, pool, "SELECT 1").Failed(t, want)
		out := s.Try(t, "", "config", "--db-pool", pool, "verify")
		h.Equal(t, out.Code, 1)
		h.Contains(t, out.Stdout, want)
		h.Lacks(t, out.Stdout+out.Stderr, s.key)
	}
	h.Equal(t, s.ada.SQL(t, "nokey", readNotes).Rows(t), nil)
}

func (s *signed) powers(t *testing.T) {
	verify := func() h.Output { return s.Try(t, "", "config", "--db-pool", "writing", "verify") }
	const account, view, grant = "sqlgate_sales", "CREATE VIEW door AS TABLE notes; ", "; GRANT SELECT ON door TO sqlgate_sales"
	for _, c := range []struct{ give, takeBack, want string }{
		{"ALTER TABLE notes OWNER TO " + account, "ALTER TABLE notes OWNER TO " + s.admin.Name, "owns a table that has row security"},
		{"ALTER ROLE " + account + " BYPASSRLS", "ALTER ROLE " + account + " NOBYPASSRLS", "can bypass row security"},
		{"GRANT CREATE ON SCHEMA public TO PUBLIC", "REVOKE CREATE ON SCHEMA public FROM PUBLIC", "can create objects"},
		{"GRANT TRIGGER ON notes TO " + account, "REVOKE TRIGGER ON notes FROM " + account, "can create objects"},
		{"GRANT pg_read_server_files TO " + account, "REVOKE pg_read_server_files FROM " + account, "files, replication or other roles"},
		{"GRANT SELECT ON sqlgate.identity_key TO PUBLIC", "REVOKE ALL ON sqlgate.identity_key FROM PUBLIC", "can read the identity key"},
		{view + grant, "DROP VIEW door", "can read notes through door"},
		{"CREATE VIEW hall WITH (security_invoker) AS TABLE notes; CREATE MATERIALIZED VIEW door AS TABLE hall" + grant, "DROP VIEW hall CASCADE", "can read notes through door"},
		{"CREATE TABLE door () INHERITS (notes)" + grant, "DROP TABLE door", "can read notes through door"},
	} {
		s.admin.Exec(t, c.give)
		out := verify()
		h.Equal(t, out.Code, 1)
		h.Contains(t, out.Stdout, c.want, "defeats signed identity")
		s.admin.Exec(t, c.takeBack, "GRANT SELECT, INSERT, UPDATE, DELETE ON notes TO "+account)
	}
	s.admin.Exec(t, view+"ALTER VIEW door SET (security_invoker = on)"+grant)
	h.Equal(t, verify().Code, 0)
	h.Equal(t, s.ada.SQL(t, "sales", "SELECT body FROM door").Value(t), adasNote)
}

func (s *signed) activity(t *testing.T) {
	views := []string{"SELECT query FROM pg_stat_activity", "SELECT pg_stat_get_backend_activity(n) FROM pg_stat_get_backend_idset() n"}
	for _, sql := range views {
		h.Contains(t, s.ada.SQL(t, "sales", sql).OK(t), sql)
	}
	s.admin.LoadScript(t, s.examples[1])
	for _, sql := range views {
		s.ada.SQL(t, "sales", sql).Failed(t, "permission denied")
	}
	s.Run(t, "config", "--db-pool", "sales", "verify")
}
