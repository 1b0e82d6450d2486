SELECT nspname, 0
FROM pg_catalog.pg_namespace
WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'sqlgate') AND has_schema_privilege(oid, 'USAGE')
