WITH RECURSIVE roles AS (SELECT * FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')),
tables AS (
  SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND c.relname <> 'dbtools$mcp_log'
),
-- The views, partitions and children through which a protected table's rows can be read,
-- and whether the way there goes round its policies.
doors (protected, relation, open) AS (
  SELECT oid, oid, false FROM tables WHERE relrowsecurity
  UNION
  SELECT doors.protected, next.relation, next.open FROM doors, LATERAL (
    SELECT v.oid, doors.open OR v.relkind = 'm' OR doors.relation = doors.protected
           AND NOT EXISTS (SELECT FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker' AND option_value ~* '^(t|y|on|1)')
           AND (o.rolsuper OR o.rolbypassrls OR NOT t.relforcerowsecurity AND pg_has_role(o.oid, t.relowner, 'USAGE'))
    FROM pg_depend d JOIN pg_rewrite r ON d.classid = r.tableoid AND d.objid = r.oid
    JOIN pg_class v ON v.oid = r.ev_class JOIN pg_roles o ON o.oid = v.relowner JOIN pg_class t ON t.oid = doors.protected
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = doors.relation AND v.relkind IN ('v', 'm')
    UNION ALL
    SELECT c.oid, true FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid WHERE i.inhparent = doors.relation AND NOT c.relrowsecurity
  ) AS next (relation, open)
)
SELECT phrase, matters FROM (VALUES
  ('is a superuser', 'always', EXISTS (SELECT FROM roles WHERE rolsuper)),
  ('can create roles', 'always', EXISTS (SELECT FROM roles WHERE rolcreaterole)),
  ('can reach the server''s files or programs', 'always',
    EXISTS (SELECT FROM roles WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))),
  ('can end other accounts'' sessions', 'always', EXISTS (SELECT FROM roles WHERE rolname = 'pg_signal_backend')),
  ('can change tables', 'write', EXISTS (SELECT FROM tables WHERE has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE'))),
  ('can bypass row security', 'identity', EXISTS (SELECT FROM roles WHERE rolsuper OR rolbypassrls)),
  ('can get round row security through files, replication or other roles', 'identity', EXISTS (SELECT FROM roles
    WHERE rolcreaterole OR rolreplication OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))),
  ('owns a table that has row security', 'identity',
    EXISTS (SELECT FROM tables WHERE relrowsecurity AND pg_has_role(relowner, 'MEMBER'))),
  ('can create objects', 'identity', EXISTS (SELECT FROM roles r WHERE has_database_privilege(r.oid, current_database(), 'CREATE')
    OR EXISTS (SELECT FROM tables t WHERE has_table_privilege(r.oid, t.oid, 'TRIGGER'))
    OR EXISTS (SELECT FROM pg_namespace n WHERE n.nspname !~ '^pg_(toast_)?temp_' AND has_schema_privilege(r.oid, n.oid, 'CREATE')))),
  ('can read the identity key', 'identity', EXISTS (SELECT FROM tables t, roles r
    WHERE t.relname = 'identity_key' AND t.relnamespace = to_regnamespace('sqlgate') AND has_any_column_privilege(r.oid, t.oid, 'SELECT')))
) AS powers (phrase, matters, held)
WHERE held
UNION ALL
SELECT DISTINCT format('can read %s through %s without its row security', protected::regclass, relation::regclass), 'identity'
FROM doors, roles r WHERE open AND has_any_column_privilege(r.oid, relation, 'SELECT')
