package mysql

import (
	"context"
	"reflect"

	"sqlgate/internal/engine/sqldb"
)

// keptPrepared is how many prepared statements a connection keeps.
const keptPrepared = 32

// shape is what a kept statement is good for. MySQL converts later values to the
// types of the first, so each list of types needs a statement of its own.
type shape struct{ sql, types string }

func shapeOf(r *sqldb.Request) shape {
	types := make([]byte, len(r.Args))
	for i, arg := range r.Args {
		types[i] = byte(reflect.ValueOf(arg.Value).Kind())
	}
	return shape{r.SQL, string(types)}
}

func prepare(ctx context.Context, link *sqldb.Conn, sql string) (prepared sqldb.Prepared, err error) {
	err = link.Do(ctx, func(context.Context) error {
		stmt, err := link.Driver.Prepare(sql)
		if err == nil {
			prepared = stmt.(sqldb.Prepared)
		}
		return err
	})
	return prepared, err
}

// keep sets r.Prepared, for a statement that will come again.
func (c *conn) keep(ctx context.Context, r *sqldb.Request) (err error) {
	key, kept := shapeOf(r), false
	if r.Prepared, kept = c.prepared.Get(key); !kept {
		if r.Prepared, err = prepare(ctx, c.link, r.SQL); err == nil {
			c.prepared.Add(key, r.Prepared)
		}
	}
	return err
}
