SELECT t.owner || '"' || t.table_name, NULL, f.fact,
  CASE f.fact WHEN 'rows' THEN TO_CHAR(t.num_rows)
    ELSE TRIM(CASE t.partitioned WHEN 'YES' THEN 'PARTITIONED' END || CASE t.temporary WHEN 'Y' THEN ' TEMPORARY' END) END
FROM all_tables t
CROSS JOIN (SELECT 'rows' AS fact FROM dual UNION ALL SELECT 'clause' FROM dual) f
WHERE t.owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR t.owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || t.table_name || ',') > 0);

SELECT owner || '"' || table_name, column_name, 'clause', 'GENERATED ' || generation_type || ' AS IDENTITY'
FROM all_tab_identity_cols
WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0);

SELECT owner || '"' || table_name, NULL, 'comment', comments
FROM all_tab_comments
WHERE comments IS NOT NULL AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0);

SELECT owner || '"' || table_name, column_name, 'comment', comments
FROM all_col_comments
WHERE comments IS NOT NULL AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0);

-- Oracle gives each materialized view this comment by itself.
SELECT owner || '"' || mview_name, NULL, 'comment', comments
FROM all_mview_comments
WHERE comments NOT LIKE 'snapshot table for snapshot %' AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || mview_name || ',') > 0);

SELECT owner || '"' || view_name, NULL, 'query', text
FROM all_views
WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || view_name || ',') > 0);

SELECT owner || '"' || mview_name, NULL, 'query', query
FROM all_mviews
WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || mview_name || ',') > 0);

SELECT owner || '"' || synonym_name, NULL, 'clause',
  'FOR ' || CASE WHEN table_owner IS NOT NULL THEN '"' || table_owner || '".' END || '"' || table_name || '"@' || db_link
FROM all_synonyms
WHERE db_link IS NOT NULL
