-- Primary keys, unique keys and other indexes. pg_get_indexdef is slow, so only expressions use it.
SELECT i.indrelid, 'i' || i.indexrelid,
  CASE WHEN i.indisprimary THEN 'PRIMARY KEY' WHEN i.indisunique THEN 'UNIQUE' ELSE 'INDEX' END,
  concat_ws(' ', 'USING ' || nullif(am.amname, 'btree'), 'WHERE ' || pg_get_expr(i.indpred, i.indrelid, true)),
  n + 1,
  a.attname,
  i.indoption[n] & 1,
  NULL, NULL, NULL, NULL,
  CASE WHEN i.indkey[n] = 0 THEN pg_get_indexdef(i.indexrelid, n + 1, true) END
FROM pg_catalog.pg_index i
JOIN pg_catalog.pg_class x ON x.oid = i.indexrelid
JOIN pg_catalog.pg_am am ON am.oid = x.relam
CROSS JOIN generate_series(0, i.indnkeyatts - 1) n
LEFT JOIN pg_catalog.pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, i.indkey[n])
WHERE i.indrelid >= 16384 AND i.indisvalid AND NOT i.indisexclusion
  AND x.relnamespace <> 'pg_toast'::regnamespace AND x.relpersistence <> 't'
  AND NOT (x.relispartition AND has_any_column_privilege(pg_partition_root(i.indrelid), 'SELECT'))
  AND (i.indexprs IS NULL AND i.indpred IS NULL OR has_table_privilege(i.indrelid, 'SELECT'));

-- Foreign keys. Those that only partitions declare are shown on the parent.
SELECT coalesce(root, k.conrelid), 'c' || k.oid, 'FOREIGN KEY',
  concat_ws(' ',
    'ON DELETE ' || CASE k.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' END,
    CASE WHEN NOT k.convalidated THEN 'NOT VALID' END,
    CASE WHEN root IS NOT NULL THEN 'ON PARTITIONS' END),
  n, a.attname, 0, tn.nspname, t.relname, ta.attname, NULL, NULL
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
JOIN pg_catalog.pg_class t ON t.oid = k.confrelid
JOIN pg_catalog.pg_namespace tn ON tn.oid = t.relnamespace
CROSS JOIN generate_series(1, cardinality(k.conkey)) n
JOIN pg_catalog.pg_attribute a ON (a.attrelid, a.attnum) = (k.conrelid, k.conkey[n])
JOIN pg_catalog.pg_attribute ta ON (ta.attrelid, ta.attnum) = (k.confrelid, k.confkey[n])
CROSS JOIN LATERAL (
  SELECT CASE WHEN c.relispartition AND has_any_column_privilege(pg_partition_root(c.oid), 'SELECT')
    THEN pg_partition_root(c.oid)::oid END) parent(root)
WHERE k.contype = 'f' AND k.conparentid = 0;

SELECT k.conrelid, 'c' || k.oid, CASE k.contype WHEN 'c' THEN 'CHECK' ELSE 'EXCLUDE' END,
  CASE WHEN k.contype = 'x' THEN substr(pg_get_constraintdef(k.oid, true), length('EXCLUDE ') + 1)
    WHEN NOT k.convalidated THEN 'NOT VALID' END,
  CASE k.contype WHEN 'c' THEN 1 END, NULL, 0, NULL, NULL, NULL, NULL,
  pg_get_expr(k.conbin, k.conrelid, true)
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
WHERE k.contype IN ('c', 'x') AND c.relpersistence <> 't' AND has_table_privilege(c.oid, 'SELECT')
  AND NOT (c.relispartition AND has_any_column_privilege(pg_partition_root(c.oid), 'SELECT'))
