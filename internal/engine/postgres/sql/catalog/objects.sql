-- On a large catalog, compiling these queries would take longer than running them.
SET LOCAL jit = off;

SELECT o.id, n.nspname, o.name, o.kind, o.bare::int, NULL, NULL
FROM (
  SELECT c.oid::text AS id, c.tableoid AS class, c.oid, c.relnamespace AS namespace, c.relname AS name,
    CASE c.relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END AS kind,
    pg_table_is_visible(c.oid) AS bare
  FROM pg_catalog.pg_class c
  WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND has_any_column_privilege(c.oid, 'SELECT')
    AND NOT (c.relispartition AND has_any_column_privilege(pg_partition_root(c.oid), 'SELECT'))
  UNION ALL
  SELECT c.oid::text, c.tableoid, c.oid, c.relnamespace, c.relname, 'SEQUENCE', pg_table_is_visible(c.oid)
  FROM pg_catalog.pg_class c
  WHERE c.relkind = 'S' AND has_table_privilege(c.oid, 'SELECT')
    -- One that fills a column shows in that column's default.
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend d WHERE (d.classid, d.objid) = (c.tableoid, c.oid) AND d.deptype IN ('a', 'i'))
  UNION ALL
  SELECT 't' || t.oid, t.tableoid, t.oid, t.typnamespace, t.typname,
    CASE t.typtype WHEN 'd' THEN 'DOMAIN' ELSE 'TYPE' END, pg_type_is_visible(t.oid)
  FROM pg_catalog.pg_type t
  WHERE t.oid >= 16384 AND (t.typtype IN ('d', 'e') OR t.typrelid IN (SELECT oid FROM pg_catalog.pg_class WHERE relkind = 'c'))
  UNION ALL
  SELECT 'f' || p.oid, p.tableoid, p.oid, p.pronamespace, p.proname,
    CASE p.prokind WHEN 'p' THEN 'PROCEDURE' WHEN 'a' THEN 'AGGREGATE' ELSE 'FUNCTION' END, pg_function_is_visible(p.oid)
  FROM pg_catalog.pg_proc p
  WHERE p.oid >= 16384 AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
    AND has_function_privilege(p.oid, 'EXECUTE')
) o
JOIN pg_catalog.pg_namespace n ON n.oid = o.namespace
WHERE (o.class, o.oid) NOT IN (
  SELECT classid, objid FROM pg_catalog.pg_depend WHERE refclassid = 'pg_catalog.pg_extension'::regclass AND deptype = 'e')
