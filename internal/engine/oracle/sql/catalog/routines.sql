-- A procedure without arguments has no row in ALL_ARGUMENTS.
SELECT owner || '"' || object_name, subprogram_id, procedure_name, NULL, NULL, NULL, NULL, 0
FROM all_procedures
WHERE object_type = 'PACKAGE' AND procedure_name IS NOT NULL AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || object_name || ',') > 0);

SELECT owner || '"' || NVL(package_name, object_name), subprogram_id,
  CASE WHEN package_name IS NOT NULL THEN object_name END,
  position, argument_name, REPLACE(in_out, '/', ' '),
  CASE WHEN type_name IS NULL THEN NVL(pls_type, data_type)
    ELSE CASE WHEN type_owner NOT IN ('PUBLIC', SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) THEN type_owner || '.' END
      || type_name || CASE WHEN type_subname IS NOT NULL THEN '.' || type_subname END END,
  CASE defaulted WHEN 'Y' THEN 1 ELSE 0 END
FROM all_arguments
WHERE data_level = 0 AND data_type IS NOT NULL AND owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N' OR username = USER)
  AND (:in_schema IS NULL OR owner = :in_schema) AND (:in_names IS NULL OR INSTR(:in_names, ',' || NVL(package_name, object_name) || ',') > 0)
