-- Comments, checks, generated columns and expressions exist only in the stored DDL.
SELECT name, NULL, 'ddl', sql FROM main.sqlite_schema WHERE type IN ('table', 'view')
UNION ALL
SELECT s.tbl_name, NULL, 'ddl', s.sql
FROM main.sqlite_schema s
WHERE s.type = 'index' AND (EXISTS (SELECT 1 FROM pragma_index_info(s.name, 'main') WHERE cid = -2)
  OR s.sql LIKE '%where%' AND EXISTS (SELECT 1 FROM pragma_index_list(s.tbl_name, 'main') i WHERE i.name = s.name AND i.partial))
UNION ALL
SELECT name, NULL, 'doubt', name FROM pragma_table_list WHERE schema = 'main' AND ncol = 0
