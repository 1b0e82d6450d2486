SELECT table_name, CONCAT('i', LENGTH(table_name), ' ', table_name, index_name),
  CASE WHEN index_name = 'PRIMARY' THEN 'PRIMARY KEY' WHEN non_unique = 0 THEN 'UNIQUE' ELSE 'INDEX' END,
  IF(index_type IN ('FULLTEXT', 'SPATIAL'), CONCAT('USING ', index_type), NULL),
  seq_in_index, column_name, collation <=> 'D', NULL, NULL, NULL, NULL,
  COALESCE(/*!80013 REPLACE(REPLACE(CONVERT(expression USING utf8mb4),
    CHAR(92, 39 USING utf8mb4), CHAR(39 USING utf8mb4)), CHAR(92, 92 USING utf8mb4), CHAR(92 USING utf8mb4)), */ NULL)
FROM information_schema.statistics
WHERE table_schema = COALESCE(:in_schema, DATABASE())
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0);

-- Those of every table, since any may refer to the tables asked for.
SELECT table_name, CONCAT('f', LENGTH(table_name), ' ', table_name, constraint_name), 'FOREIGN KEY', NULL,
  ordinal_position, column_name, 0, referenced_table_schema, referenced_table_name, referenced_column_name, NULL, NULL
FROM information_schema.key_column_usage
WHERE table_schema = COALESCE(:in_schema, DATABASE()) AND referenced_table_name IS NOT NULL;

SELECT table_name, CONCAT('f', LENGTH(table_name), ' ', table_name, constraint_name), NULL, CONCAT('ON DELETE ', delete_rule),
  NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL
FROM information_schema.referential_constraints
WHERE constraint_schema = COALESCE(:in_schema, DATABASE()) AND delete_rule NOT IN ('NO ACTION', 'RESTRICT')
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0);

-- MariaDB names a check's table in this view. MySQL needs a join, which it does well.
SELECT table_name, CONCAT('c', LENGTH(table_name), ' ', table_name, constraint_name), 'CHECK',
  COALESCE(/*!80016 IF(enforced = 'NO', 'NOT ENFORCED', NULL), */ NULL),
  1, NULL, 0, NULL, NULL, NULL, NULL,
  /*!80016 REPLACE(REPLACE(CONVERT( */ check_clause /*!80016 USING utf8mb4),
    CHAR(92, 39 USING utf8mb4), CHAR(39 USING utf8mb4)), CHAR(92, 92 USING utf8mb4), CHAR(92 USING utf8mb4)) */
FROM information_schema.check_constraints
  /*!80016 JOIN (SELECT constraint_schema, constraint_name, table_name, enforced FROM information_schema.table_constraints
    WHERE constraint_type = 'CHECK') AS owner USING (constraint_schema, constraint_name) */
WHERE constraint_schema = COALESCE(:in_schema, DATABASE())
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0)
