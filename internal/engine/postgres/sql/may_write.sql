-- Whether the query $3, stopped at the row limit, has written or might yet.
-- $1 is the functions that it names, and $2 whether another statement of the call writes.
-- An OID below 16384 is a built-in's.
WITH RECURSIVE in_views AS (
  SELECT d.refclassid, d.refobjid FROM pg_catalog.pg_locks l
  JOIN pg_catalog.pg_rewrite r ON r.ev_class = l.relation
  JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
  WHERE l.pid = pg_catalog.pg_backend_pid()
), called(oid) AS (
  SELECT oid FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
  UNION
  SELECT refobjid FROM in_views WHERE refclassid = 'pg_catalog.pg_proc'::regclass
  UNION
  SELECT oprcode::oid FROM pg_catalog.pg_operator
  WHERE oid >= 16384 AND (pg_catalog.strpos($3, oprname::text) > 0 OR (tableoid, oid) IN (TABLE in_views))
  UNION -- a STABLE function cannot write, but can call one that does
  SELECT callee.oid FROM called JOIN pg_catalog.pg_proc p USING (oid),
    pg_catalog.regexp_matches(CASE WHEN p.oid >= 16384 AND p.prokind = 'f' THEN pg_catalog.pg_get_functiondef(p.oid) END,
      '(?:"([^"]+)"|([\w$]+))\s*\(', 'g') m,
    LATERAL (SELECT oid FROM pg_catalog.pg_proc WHERE proname = coalesce(m[1], pg_catalog.lower(m[2] COLLATE "C"))::name OFFSET 0) callee
), functions AS (SELECT oid, provolatile FROM called JOIN pg_catalog.pg_proc USING (oid))
SELECT EXISTS (SELECT FROM functions WHERE provolatile = 'v')
  -- If another statement writes, a transaction id counts only where this query could hide a write.
  OR pg_catalog.txid_current_if_assigned() IS NOT NULL AND (NOT $2 OR EXISTS (SELECT FROM functions WHERE oid >= 16384))
