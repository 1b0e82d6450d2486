-- The server spells the whole argument list, so it goes as one argument.
SELECT 'f' || p.oid, 1, NULL, a.position, NULL, NULL, a.text, 0
FROM pg_catalog.pg_proc p
CROSS JOIN LATERAL (VALUES (0, pg_get_function_result(p.oid)), (1, pg_get_function_arguments(p.oid))) a(position, text)
WHERE p.oid >= 16384 AND p.oid NOT IN (
  SELECT objid FROM pg_catalog.pg_depend
  WHERE refclassid = 'pg_catalog.pg_extension'::regclass AND deptype = 'e' AND classid = 'pg_catalog.pg_proc'::regclass)
