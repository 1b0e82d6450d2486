package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

// shop is a small schema that every engine takes, with names in several styles.
func shop(t *testing.T, db *testdb.DB) {
	t.Helper()
	db.Exec(t,
		`CREATE TABLE customers (id int PRIMARY KEY, first_name varchar(20), salary int)`,
		`CREATE TABLE category (id int PRIMARY KEY, title varchar(20))`,
		`CREATE TABLE stockitem (id int PRIMARY KEY, category_id int, FOREIGN KEY (category_id) REFERENCES category (id))`,
		`CREATE TABLE basket_line (buyer int, thing int, PRIMARY KEY (thing, buyer),
			FOREIGN KEY (buyer) REFERENCES customers (id), FOREIGN KEY (thing) REFERENCES stockitem (id))`,
		`CREATE TABLE weather (first_nome varchar(20), windspeed int)`,
		`CREATE VIEW buyers AS SELECT id FROM customers`)
}

func TestSelection(t *testing.T) {
	each(t, func(t *testing.T, db *testdb.DB) {
		shop(t, db)
		c := connect(t, db)
		owner := map[testdb.Kind]string{testdb.SQLite: "main", testdb.Postgres: "public", testdb.MariaDB: db.Name, testdb.MySQL: db.Name}[db.Kind]
		brief := func(req Request, want ...string) {
			t.Helper()
			got := strings.ReplaceAll(c.describe(t, req), "\n"+owner+",", "\n")
			equal(t, got, append([]string{"Basic Schema Objects Listing:", "OWNER,OBJECT_TYPE,OBJECT_NAME"}, want...)...)
		}
		brief(Request{}, "TABLE,basket_line", "TABLE,category", "TABLE,customers", "TABLE,stockitem", "TABLE,weather", "VIEW,buyers")
		brief(Request{Filter: " C% "}, "TABLE,category", "TABLE,customers")
		brief(Request{Filter: `%\_%`}, "TABLE,basket_line")
		brief(Request{Filter: owner + ".w_ather", Schema: strings.ToUpper(owner)}, "TABLE,weather")
		brief(Request{Filter: "stock"}, "-- no name matches the filter stock; it is a LIKE pattern, in which % stands for any text; nearest: stockitem")
		brief(Request{Objects: " WEATHER,, `" + owner + "`.[buyers], 'category',\"weather\" ,"}, "TABLE,weather", "VIEW,buyers", "TABLE,category")
		brief(Request{Objects: "BasketLines,weather,zzz\nTABLE x"}, "TABLE,weather", "-- not found: BasketLines; nearest: basket_line", `-- not found: zzz\nTABLE x`)

		text := c.describe(t, Request{Detailed: true, Objects: "customers"})
		product := map[testdb.Kind]string{testdb.SQLite: "SQLite 3.", testdb.Postgres: "PostgreSQL 1", testdb.MariaDB: "MariaDB 1", testdb.MySQL: "MySQL "}[db.Kind]
		has(t, "^"+text, "^-- "+product, ", time zone ", "\nTABLE customers (id ", "\n-- referenced by: basket_line(buyer)")
		lacks(t, text, "weather")
	})
}

func TestOversizedRequestIsRefused(t *testing.T) {
	c := connect(t, testdb.New(t, testdb.SQLite))
	long := strings.Repeat("a,", 1<<20)
	for _, req := range []Request{{Objects: long}, {Objects: strings.Repeat("a", 1<<20)}, {Filter: long}, {Schema: long}, {Search: long}} {
		_, err := c.read(t, func(q engine.Query) (string, error) { return c.Describe(q, c.dialect, req) })
		if e, ok := errors.AsType[*engine.Error](err); !ok || !strings.Contains(e.Message, "at most") || c.files > 0 {
			t.Errorf("got %v after %d files, want a refusal before any", err, c.files)
		}
	}
}

func TestAccountThatOnlySelects(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		shop(t, db)
		reader, name := account(t, db)
		db.Admin().Exec(t, `GRANT SELECT ON basket_line TO `+name, `GRANT SELECT (id, first_name) ON customers TO `+name,
			`CREATE INDEX by_salary ON customers (salary)`, `GRANT INSERT ON weather TO `+name)
		text := connect(t, reader).detail(t, "")
		has(t, text, "PRIMARY KEY (thing, buyer)", "REFERENCES customers(id)", "REFERENCES stockitem(id)", "first_name varchar(20))")
		lacks(t, text, "salary", "category", "buyers", "windspeed")
		if db.Kind == testdb.Postgres {
			lacks(t, text, "weather")
		}
	}, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

func TestChangeShowsInTheNextCall(t *testing.T) {
	each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, `CREATE TABLE t (a int PRIMARY KEY)`)
		c := connect(t, db)
		lacks(t, c.detail(t, ""), "added")
		db.Exec(t, `ALTER TABLE t ADD added int`)
		has(t, c.describe(t, Request{Search: "added"}), "\nTABLE t (")
		analyze := "ANALYZE t"
		if db.Kind == testdb.MariaDB || db.Kind == testdb.MySQL {
			analyze = "ANALYZE TABLE t"
		}
		for n := 1; n <= 2; n++ {
			db.Exec(t, fmt.Sprintf(`INSERT INTO t (a) VALUES (%d)`, n), analyze)
			has(t, c.detail(t, ""), fmt.Sprintf("ROWS ~%d", n))
		}
	})
}

func TestNumberOfQueriesIsFixed(t *testing.T) {
	each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, manyTables(1))
		c := connect(t, db)
		c.detail(t, "")
		few := c.files
		db.Exec(t, someTables(2, 12))
		if has(t, c.detail(t, ""), "TABLE t12 ("); c.files != 2*few {
			t.Errorf("ran %d files for one table and %d for twelve", few, c.files-few)
		}
	})
}

func TestCallersShareOneRead(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, manyTables(30))
		alone := connect(t, db)
		want := alone.detail(t, "")
		shared := NewReader(alone.sql)
		clients := make([]*client, 6)
		for i := range clients {
			clients[i] = connect(t, db)
			clients[i].Reader = shared
		}
		var calls sync.WaitGroup
		for _, c := range clients {
			calls.Go(func() {
				text, err := c.read(t, func(q engine.Query) (string, error) { return c.Describe(q, c.dialect, Request{Detailed: true}) })
				if err != nil || !strings.HasSuffix(text, want) {
					t.Errorf("got %.100q, %v", text, err)
				}
			})
		}
		calls.Wait()
		files := 0
		for _, c := range clients {
			files += c.files
		}
		if want := alone.files + len(clients) - 1; files != want {
			t.Errorf("ran %d files, want %d: one read, and a fingerprint for each other caller", files, want)
		}
	}, testdb.SQLite, testdb.Postgres)
}

func TestSuggest(t *testing.T) {
	each(t, func(t *testing.T, db *testdb.DB) {
		shop(t, db)
		c := connect(t, db)
		for sql, want := range map[string]string{
			`SELECT * FROM customer`:                 "Did you mean customers?",
			`SELECT * FROM categories`:               "Did you mean category?",
			`SELECT * FROM stock_items`:              "Did you mean stockitem?",
			`SELECT * FROM waether`:                  "Did you mean weather?",
			`SELECT * FROM basket`:                   "Did you mean basket_line?",
			`SELECT * FROM qqqqq`:                    "",
			`SELECT FirstName FROM customers`:        "Did you mean customers.first_name?",
			`SELECT c.first_nime FROM customers c`:   "Did you mean customers.first_name?",
			`SELECT first_nime FROM buyers, weather`: "Did you mean weather.first_nome?",
			`SELECT title FROM stockitem`:            "Did you mean category.title?",
			`SELECT idd FROM stockitem, category`:    "Did you mean stockitem.id or category.id?",
			`SELECT windspeed FROM category`:         "",
		} {
			_, err := c.read(t, func(q engine.Query) (string, error) { return "", q(sql, nil, func([]engine.Value) {}) })
			e, ok := errors.AsType[*engine.Error](err)
			if !ok {
				t.Fatalf("%s: got %v, want the database's error", sql, err)
			}
			got, err := c.read(t, func(q engine.Query) (string, error) { return c.Suggest(q, c.dialect, e, sql) })
			if got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
			}
		}
	})
}

func TestSearch(t *testing.T) {
	each(t, func(t *testing.T, db *testdb.DB) {
		shop(t, db)
		c := connect(t, db)
		text := c.describe(t, Request{Search: "Which categories does each customer like?"})
		has(t, text, "\nTABLE category (", "\nTABLE customers (", "\nTABLE stockitem (", "\nTABLE basket_line (",
			"REFERENCES customers(id)", " - stockitem - ")
		lacks(t, text, "weather")
		has(t, c.describe(t, Request{Search: "wind speeds"}), "table\nTABLE weather (")
		has(t, c.describe(t, Request{Search: "StockItems"}), "table\nTABLE stockitem (")
		has(t, c.describe(t, Request{Search: "first name", Filter: "w%"}), "table\nTABLE weather (")
		has(t, c.describe(t, Request{Search: "zebra?"}), "-- no name or comment matches; try other words. Most referred to: category, customers")
	})
}
