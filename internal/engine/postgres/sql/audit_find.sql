SELECT format('%I.%I', coalesce(n.nspname, current_schema(), 'public'), 'dbtools$mcp_log'),
       (SELECT count(*) FROM pg_attribute a
        WHERE a.attrelid = c.oid AND a.attname IN ('log_message', 'principal', 'request_ecid')),
       (NOT current_setting('default_transaction_read_only')::boolean AND NOT pg_is_in_recovery()
        AND coalesce(has_any_column_privilege(c.oid, 'INSERT'), has_schema_privilege(current_schema(), 'CREATE'), false))::int
FROM (SELECT to_regclass('dbtools$mcp_log') AS oid) found
LEFT JOIN pg_class c ON c.oid = found.oid
LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
