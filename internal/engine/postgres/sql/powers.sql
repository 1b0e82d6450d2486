WITH roles AS (SELECT * FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')),
tables AS (
  SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND c.relname <> 'dbtools$mcp_log'
)
SELECT phrase, matters FROM (VALUES
  ('is a superuser', 'always', EXISTS (SELECT FROM roles WHERE rolsuper)),
  ('can create roles', 'always', EXISTS (SELECT FROM roles WHERE rolcreaterole)),
  ('can reach the server''s files or programs', 'always',
    EXISTS (SELECT FROM roles WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))),
  ('can end other accounts'' sessions', 'always', EXISTS (SELECT FROM roles WHERE rolname = 'pg_signal_backend')),
  ('can change tables', 'write', EXISTS (SELECT FROM tables WHERE has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE'))),
  ('can bypass row security', 'identity', EXISTS (SELECT FROM roles WHERE rolsuper OR rolbypassrls)),
  ('owns a table that has row security', 'identity',
    EXISTS (SELECT FROM tables WHERE relrowsecurity AND pg_has_role(relowner, 'MEMBER'))),
  ('can create objects', 'identity', EXISTS (SELECT FROM roles r WHERE has_database_privilege(r.oid, current_database(), 'CREATE')
    OR EXISTS (SELECT FROM pg_namespace n WHERE n.nspname !~ '^pg_(toast_)?temp_' AND has_schema_privilege(r.oid, n.oid, 'CREATE')))),
  ('can read the identity key', 'identity', EXISTS (SELECT FROM tables t, roles r
    WHERE t.relname = 'identity_key' AND t.relnamespace = to_regnamespace('sqlgate') AND has_any_column_privilege(r.oid, t.oid, 'SELECT')))
) AS powers (phrase, matters, held)
WHERE held
