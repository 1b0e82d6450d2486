-- DATA_DEFAULT is a LONG, which no function takes. That of an identity column is its hidden sequence.
SELECT owner || '"' || table_name,
  NVL(column_id, 10000 + internal_column_id),
  column_name,
  CASE
    WHEN data_type_owner NOT IN ('SYS', 'PUBLIC', SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) THEN data_type_owner || '.' || data_type
    WHEN data_type IN ('VARCHAR2', 'CHAR') AND char_used = 'C' THEN data_type || '(' || char_length || ' CHAR)'
    WHEN data_type IN ('VARCHAR2', 'CHAR', 'NVARCHAR2', 'NCHAR') THEN data_type || '(' || char_length || ')'
    WHEN data_type = 'RAW' THEN 'RAW(' || data_length || ')'
    WHEN data_type = 'NUMBER' AND data_precision IS NULL AND data_scale = 0 THEN 'INTEGER'
    WHEN data_type = 'NUMBER' AND data_scale <> 0 THEN 'NUMBER(' || NVL(data_precision, 38) || ',' || data_scale || ')'
    WHEN data_type IN ('NUMBER', 'FLOAT') AND data_precision IS NOT NULL THEN data_type || '(' || data_precision || ')'
    ELSE data_type
  END,
  CASE WHEN data_type_owner IS NOT NULL THEN data_type_owner || '"' || data_type END,
  CASE nullable WHEN 'N' THEN 1 ELSE 0 END,
  CASE hidden_column WHEN 'YES' THEN 'INVISIBLE' END,
  NULL,
  CASE WHEN identity_column = 'YES' THEN NULL WHEN virtual_column = 'YES' THEN 'GENERATED'
    WHEN default_on_null = 'YES' THEN 'DEFAULT ON NULL' ELSE 'DEFAULT' END,
  data_default
FROM all_tab_cols
WHERE (hidden_column = 'NO' OR user_generated = 'YES' AND column_name = qualified_col_name AND column_name NOT LIKE 'SYS%')
  AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || table_name || ',') > 0)
