package schema

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"strconv"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// source runs an engine's catalog files. docs/adding-an-engine.md gives their columns.
type source struct {
	query   engine.Query
	sql     fs.FS
	dialect *sqltext.Dialect
}

// row is one row of a catalog file. NULL reads as empty, zero or false.
type row []engine.Value

func (r row) text(i int) string { return string(r[i].Data) }
func (r row) flag(i int) bool   { return string(r[i].Data) == "1" }

func (r row) number(i int) int {
	if len(r[i].Data) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(string(r[i].Data))
	return n
}

// scope narrows a read. An empty field narrows nothing, and an engine may return more than is asked.
type scope struct {
	schema string
	names  string // ",a,b,"
}

func (s source) run(file string, in scope, each func(row)) error {
	text, err := fs.ReadFile(s.sql, "catalog/"+file+".sql")
	if err != nil {
		return err
	}
	args := map[string]engine.Arg{
		"in_schema": {Value: in.schema, Null: in.schema == ""},
		"in_names":  {Value: in.names, Null: in.names == ""},
	}
	return s.query(string(text), args, func(values []engine.Value) { each(values) })
}

// unlessMissing returns err, unless it says that a table or view does not exist.
func unlessMissing(err error) error {
	if e, ok := errors.AsType[*engine.Error](err); ok && (e.MissingTable != "" || e.Code == "ORA-00942") {
		return nil
	}
	return err
}

func (s source) session() (now session, err error) {
	hash := sha256.New()
	var fingerprinted bool
	var fields []byte
	err = s.run("session", scope{}, func(r row) {
		if now.product == "" {
			now = session{product: r.text(0), zone: r.text(1), home: r.text(2)}
			fingerprinted = r[3].Kind != engine.Null
		}
		fields = fields[:0]
		for _, v := range r {
			fields = append(append(fields, v.Data...), 0)
		}
		hash.Write(fields)
	})
	if now.product == "" {
		return now, err
	}
	if fingerprinted {
		now.fingerprint = string(hash.Sum(nil))
	}
	return now, unlessMissing(err)
}
