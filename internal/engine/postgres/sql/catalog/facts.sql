SELECT CASE d.classoid WHEN 'pg_catalog.pg_type'::regclass THEN 't' WHEN 'pg_catalog.pg_proc'::regclass THEN 'f' ELSE '' END || d.objoid,
  (SELECT a.attname FROM pg_catalog.pg_attribute a WHERE d.objsubid > 0 AND (a.attrelid, a.attnum) = (d.objoid, d.objsubid)),
  'comment', d.description
FROM pg_catalog.pg_description d
WHERE d.objoid >= 16384
  AND d.classoid IN ('pg_catalog.pg_class'::regclass, 'pg_catalog.pg_type'::regclass, 'pg_catalog.pg_proc'::regclass)
UNION ALL
SELECT oid::text, NULL, 'rows', reltuples::bigint::text
FROM pg_catalog.pg_class
WHERE oid >= 16384 AND relkind IN ('r', 'm', 'f') AND reltuples > 0
UNION ALL
-- Autovacuum does not analyze a partitioned table, so its partitions are summed.
SELECT pg_partition_root(oid)::oid::text, NULL, 'rows', sum(reltuples::bigint)::text
FROM pg_catalog.pg_class
WHERE relispartition AND relkind IN ('r', 'f') AND reltuples > 0
GROUP BY 1
UNION ALL
SELECT partrelid::text, NULL, 'clause', 'PARTITION BY ' || pg_get_partkeydef(partrelid)
FROM pg_catalog.pg_partitioned_table
WHERE has_any_column_privilege(partrelid, 'SELECT')
UNION ALL
SELECT i.inhrelid::text, NULL, 'clause', 'INHERITS (' || string_agg(i.inhparent::regclass::text, ', ' ORDER BY i.inhseqno) || ')'
FROM pg_catalog.pg_inherits i
JOIN pg_catalog.pg_class c ON c.oid = i.inhrelid
WHERE NOT c.relispartition
GROUP BY i.inhrelid
UNION ALL
SELECT oid::text, NULL, 'query', rtrim(pg_get_viewdef(oid, true), ';')
FROM pg_catalog.pg_class
WHERE oid >= 16384 AND relkind IN ('v', 'm') AND relpersistence <> 't' AND has_table_privilege(oid, 'SELECT')
UNION ALL
SELECT 't' || enumtypid, NULL, 'clause', 'AS ENUM (' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')'
FROM pg_catalog.pg_enum
GROUP BY enumtypid
UNION ALL
SELECT 't' || t.oid, NULL, 'clause',
  concat_ws(' ', 'AS', format_type(t.typbasetype, t.typtypmod), CASE WHEN t.typnotnull THEN 'NOT NULL' END, 'DEFAULT ' || t.typdefault,
    (SELECT string_agg(pg_get_constraintdef(k.oid, true), ' ' ORDER BY k.conname)
     FROM pg_catalog.pg_constraint k WHERE k.contypid = t.oid AND k.contype = 'c'))
FROM pg_catalog.pg_type t
WHERE t.oid >= 16384 AND t.typtype = 'd'
