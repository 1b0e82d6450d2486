-- Comments, checks, generated columns and expressions exist only in the stored DDL.
SELECT s.tbl_name, NULL, 'ddl', s.sql
FROM main.sqlite_schema s
WHERE s.type IN ('table', 'view')
  OR s.type = 'index' AND (s.sql LIKE '%where%' OR EXISTS (SELECT 1 FROM pragma_index_info(s.name, 'main') WHERE cid = -2))
UNION ALL
SELECT name, NULL, 'clause', 'INVALID' FROM pragma_table_list WHERE schema = 'main' AND ncol = 0
