-- Keys are read for every table, since any may refer to the tables asked for, or be their target.
SELECT owner || '"' || table_name, 'c' || owner || '"' || constraint_name,
  CASE constraint_type WHEN 'P' THEN 'PRIMARY KEY' WHEN 'U' THEN 'UNIQUE' WHEN 'R' THEN 'FOREIGN KEY' ELSE 'CHECK' END,
  TRIM(CASE WHEN delete_rule <> 'NO ACTION' THEN 'ON DELETE ' || delete_rule END || CASE status WHEN 'DISABLED' THEN ' DISABLE' END),
  CASE constraint_type WHEN 'C' THEN 1 END, NULL, 0, NULL, NULL, NULL,
  CASE constraint_type WHEN 'R' THEN 'c' || r_owner || '"' || r_constraint_name END,
  search_condition
FROM all_constraints
WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (constraint_type IN ('P', 'U', 'R')
    OR constraint_type = 'C' AND NOT REGEXP_LIKE(search_condition_vc, '^"[^"]+" IS NOT NULL$')
      AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0));

-- The columns of a check have no position.
SELECT owner || '"' || table_name, 'c' || owner || '"' || constraint_name, NULL, NULL,
  position, column_name, 0, NULL, NULL, NULL, NULL, NULL
FROM all_cons_columns
WHERE position IS NOT NULL AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER);

SELECT table_owner || '"' || table_name, 'i' || owner || '"' || index_name,
  CASE uniqueness WHEN 'UNIQUE' THEN 'UNIQUE' ELSE 'INDEX' END,
  CASE WHEN index_type LIKE '%BITMAP' THEN 'USING BITMAP' WHEN index_type LIKE '%DOMAIN' THEN 'USING ' || ityp_name END,
  NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL
FROM all_indexes
WHERE index_type <> 'LOB' AND table_owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR table_owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0);

SELECT table_owner || '"' || table_name, 'i' || index_owner || '"' || index_name, NULL, NULL,
  column_position, column_name, CASE descend WHEN 'DESC' THEN 1 ELSE 0 END, NULL, NULL, NULL, NULL, NULL
FROM all_ind_columns
WHERE table_owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR table_owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0);

SELECT table_owner || '"' || table_name, 'i' || index_owner || '"' || index_name, NULL, NULL,
  column_position, NULL, 0, NULL, NULL, NULL, NULL, column_expression
FROM all_ind_expressions
WHERE table_owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR table_owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0)
