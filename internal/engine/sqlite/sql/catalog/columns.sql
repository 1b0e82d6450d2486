-- Asking for the columns of a broken view, or of a virtual table without its module,
-- would fail the whole query. These have ncol 0, and so may sound views, since the pragma
-- stops at the first broken one: doubt.sql settles those. CROSS JOIN fixes the order.
SELECT t.name, c.cid + 1, c.name, c.type, NULL, c."notnull", NULL, NULL, 'DEFAULT', c.dflt_value
FROM pragma_table_list t
CROSS JOIN pragma_table_xinfo(t.name, 'main') c
WHERE t.schema = 'main' AND t.ncol > 0 AND c.hidden <> 1
