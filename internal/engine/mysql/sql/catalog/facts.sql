SELECT t.table_name, NULL, f.fact,
  CASE f.fact WHEN 'comment' THEN CONVERT(t.table_comment USING utf8mb4) WHEN 'rows' THEN CONVERT(t.table_rows USING utf8mb4)
    ELSE CONVERT(IF(t.create_options LIKE '%partitioned%', 'PARTITIONED', NULL) USING utf8mb4) END
FROM information_schema.tables t
CROSS JOIN (SELECT 'comment' AS fact UNION ALL SELECT 'rows' UNION ALL SELECT 'clause') f
WHERE table_schema = COALESCE(:in_schema, DATABASE()) AND table_type NOT IN ('VIEW', 'SEQUENCE')
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0);

-- The server qualifies every name with the view's own schema. The text needs SHOW VIEW.
SELECT table_name, NULL, 'query',
  IF(table_schema = DATABASE(), REPLACE(view_definition, CONCAT('`', table_schema, '`.`'), '`'), view_definition)
FROM information_schema.views
WHERE table_schema = COALESCE(:in_schema, DATABASE())
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0);

SELECT CONCAT(routine_name, ' ', routine_type, ' '), NULL, 'comment', routine_comment
FROM information_schema.routines
WHERE routine_schema = COALESCE(:in_schema, DATABASE())
