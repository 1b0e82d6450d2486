-- A virtual table has no root page, and no keys.
SELECT t.name, 'p ' || t.name, 'PRIMARY KEY', NULL, c.pk, c.name, 0, NULL, NULL, NULL, NULL, NULL
FROM main.sqlite_schema t
CROSS JOIN pragma_table_info(t.name, 'main') c
WHERE t.type = 'table' AND t.rootpage > 0 AND c.pk > 0;

-- Checks, partial indexes and indexes on expressions come from the DDL in facts.sql.
SELECT t.name, 'i ' || i.name, iif(i."unique", 'UNIQUE', 'INDEX'), NULL, c.seqno + 1, c.name, c."desc", NULL, NULL, NULL, NULL, NULL
FROM main.sqlite_schema t
CROSS JOIN pragma_index_list(t.name, 'main') i
CROSS JOIN pragma_index_xinfo(i.name, 'main') c
WHERE t.type = 'table' AND t.rootpage > 0 AND i.origin <> 'pk' AND NOT i.partial AND c."key"
  AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name, 'main') WHERE cid = -2);

SELECT t.name, 'f' || f.id || ' ' || t.name, 'FOREIGN KEY',
  iif(f.on_delete IN ('NO ACTION', 'RESTRICT'), NULL, 'ON DELETE ' || f.on_delete),
  f.seq + 1, f."from", 0, 'main', f."table", f."to", NULL, NULL
FROM main.sqlite_schema t
CROSS JOIN pragma_foreign_key_list(t.name, 'main') f
WHERE t.type = 'table' AND t.rootpage > 0
