SELECT table_name, ordinal_position, column_name, column_type, NULL, is_nullable = 'NO',
  UPPER(TRIM(REPLACE(REPLACE(REPLACE(extra, 'DEFAULT_GENERATED', ''), 'VIRTUAL GENERATED', ''), 'STORED GENERATED', ''))),
  column_comment,
  IF(LENGTH(generation_expression) > 0, 'GENERATED', 'DEFAULT'),
  CASE
    -- MySQL puts a backslash (CHAR(92)) before each quote and backslash of an expression, and no quotes around a literal.
    WHEN 0 /*M! + 1 */ THEN CONVERT(COALESCE(generation_expression, column_default) USING utf8mb4)
    WHEN LENGTH(generation_expression) > 0 OR extra LIKE '%DEFAULT_GENERATED%' THEN
      REPLACE(REPLACE(CONVERT(IF(LENGTH(generation_expression) > 0, generation_expression, column_default) USING utf8mb4),
        CHAR(92, 39 USING utf8mb4), CHAR(39 USING utf8mb4)), CHAR(92, 92 USING utf8mb4), CHAR(92 USING utf8mb4))
    WHEN numeric_precision IS NOT NULL OR data_type LIKE '%binary' THEN CONVERT(column_default USING utf8mb4)
    ELSE CONVERT(CONCAT('''', REPLACE(column_default, '''', ''''''), '''') USING utf8mb4)
  END
FROM information_schema.columns
WHERE table_schema = COALESCE(:in_schema, DATABASE()) AND privileges LIKE '%select%'
  AND (:in_names IS NULL OR INSTR(:in_names, CONCAT(',', table_name, ',')) > 0)
