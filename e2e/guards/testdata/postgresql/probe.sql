SELECT current_user, session_user, current_setting('search_path') AS path, current_setting('work_mem') AS memory,
  current_setting('TimeZone') AS zone, current_setting('default_transaction_isolation') AS isolation,
  coalesce(current_setting('app.note', true), '') AS note, coalesce(current_setting('clientcontext.oauth_sub', true) = 'forged', false) AS forged,
  (SELECT count(*) FROM pg_depend WHERE refobjid = pg_my_temp_schema()) AS temporary,
  (SELECT count(*) FROM pg_prepared_statements WHERE from_sql) AS prepared,
  (SELECT count(*) FROM pg_cursors WHERE name = 'kept') AS cursors,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS locks,
  (SELECT count(*) FROM pg_listening_channels()) AS channels, public.last_id();
