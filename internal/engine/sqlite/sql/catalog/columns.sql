-- A broken view, or a virtual table without its module, has ncol 0, and asking
-- for its columns would fail the whole query. CROSS JOIN fixes the order.
SELECT t.name, c.cid + 1, c.name, c.type, NULL, c."notnull", NULL, NULL, 'DEFAULT', c.dflt_value
FROM pragma_table_list t
CROSS JOIN pragma_table_xinfo(t.name, 'main') c
WHERE t.schema = 'main' AND t.ncol > 0 AND c.hidden <> 1
