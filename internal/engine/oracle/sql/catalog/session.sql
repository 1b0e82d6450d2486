-- LAST_DDL_TIME has whole seconds and misses grants to roles and new statistics, so there is no fingerprint.
SELECT 'Oracle ' || (SELECT MAX(version_full) FROM product_component_version WHERE product LIKE 'Oracle%'),
  SESSIONTIMEZONE,
  SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'),
  NULL
FROM dual
