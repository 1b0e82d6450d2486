-- Each query compares the schema with one constant and joins no two views:
-- otherwise MariaDB opens every table on the server, or does so for each row.
SELECT table_name, table_schema, table_name,
  CASE table_type WHEN 'VIEW' THEN 'VIEW' WHEN 'SEQUENCE' THEN 'SEQUENCE' ELSE 'TABLE' END,
  table_schema <=> DATABASE(), NULL, NULL
FROM information_schema.tables
WHERE table_schema = COALESCE(:in_schema, DATABASE()) AND table_type <> 'TEMPORARY';

-- No table's name ends in a space, so these ids are apart from the tables'.
SELECT CONCAT(routine_name, ' ', routine_type, ' '), routine_schema, routine_name, routine_type,
  routine_schema <=> DATABASE(), NULL, NULL
FROM information_schema.routines
WHERE routine_schema = COALESCE(:in_schema, DATABASE()) AND routine_type IN ('FUNCTION', 'PROCEDURE')
