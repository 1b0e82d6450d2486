-- No name holds a double quote, so one joins the parts of an id. A materialized
-- view is listed as a table too; the order puts its own row first.
SELECT owner || '"' || object_name, owner, object_name, object_type,
  CASE owner WHEN SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END, NULL, NULL
FROM all_objects
WHERE object_type IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW', 'SEQUENCE', 'FUNCTION', 'PROCEDURE', 'PACKAGE', 'TYPE')
  AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND generated = 'N' AND secondary = 'N' AND subobject_name IS NULL
  AND NOT REGEXP_LIKE(object_name, '^(BIN|MLOG|RUPD|DR)[$]|^SYS_PLSQL_')
ORDER BY object_type;

SELECT owner || '"' || synonym_name, owner, synonym_name, 'SYNONYM',
  CASE WHEN owner IN ('PUBLIC', SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) THEN 1 ELSE 0 END,
  CASE WHEN db_link IS NULL THEN table_owner END,
  CASE WHEN db_link IS NULL THEN table_name END
FROM all_synonyms
WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  OR owner = 'PUBLIC' AND (db_link IS NOT NULL OR table_owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER))
