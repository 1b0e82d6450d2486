-- Whether the query $3, stopped at the row limit, has written or might yet. $1 is the
-- functions that it names, and $2 whether it has a savepoint. An OID below 16384 is a built-in's.
WITH RECURSIVE locks AS (
  SELECT locktype, relation, mode FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid()
), trees(tree) AS ( -- of the views and row-security policies in use
  SELECT ev_action::text FROM pg_catalog.pg_rewrite JOIN pg_catalog.pg_class c ON c.oid = ev_class
  WHERE ev_class IN (SELECT relation FROM locks) AND ev_class >= 16384 AND ev_type = '1' AND relkind = 'v'
  UNION ALL
  SELECT polqual::text FROM pg_catalog.pg_policy WHERE polrelid IN (SELECT relation FROM locks) AND polcmd IN ('r', '*')
), reached(oid) AS (
  SELECT oid FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
  UNION
  SELECT m[1]::oid FROM trees, pg_catalog.regexp_matches(tree, 'funcid (\d+)', 'g') m
  UNION
  SELECT oprcode::oid FROM pg_catalog.pg_operator WHERE oid >= 16384 AND pg_catalog.strpos($3, oprname::text) > 0
  UNION -- a STABLE function cannot write, but can call one that does
  SELECT callee.oid FROM reached JOIN pg_catalog.pg_proc p USING (oid),
    pg_catalog.regexp_matches(CASE WHEN p.oid >= 16384 AND p.prokind = 'f' THEN pg_catalog.pg_get_functiondef(p.oid) END,
      '(?:"([^"]+)"|([\w$]+))\s*\(', 'g') m,
    LATERAL (SELECT oid FROM pg_catalog.pg_proc WHERE proname = coalesce(m[1], pg_catalog.lower(m[2] COLLATE "C"))::name OFFSET 0) callee
)
-- A transaction that has written holds a lock on its id, and so does each savepoint that has.
SELECT (SELECT pg_catalog.count(*) FROM locks WHERE locktype = 'transactionid') > $2::boolean::int
  OR EXISTS (SELECT FROM reached JOIN pg_catalog.pg_proc USING (oid) WHERE provolatile = 'v'
    AND (oid >= 16384 OR proname = ANY ($1::name[]) OR proname ~ '^(nextval|setval|pg_notify|lo_|lowrite)'))
  -- Advancing a sequence leaves only a lock, which may be an earlier statement's. Languages 12 and 13 are internal and C.
  OR EXISTS (SELECT FROM locks JOIN pg_catalog.pg_sequence ON seqrelid = relation WHERE mode = 'RowExclusiveLock')
    AND EXISTS (SELECT FROM reached JOIN pg_catalog.pg_proc USING (oid) WHERE oid >= 16384 AND prolang NOT IN (12, 13))
