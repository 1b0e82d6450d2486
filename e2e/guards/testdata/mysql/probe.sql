-- No variable comes first, since that would get the call a new session and so hide the old one.
SELECT DATABASE() AS db, CURRENT_ROLE() AS role_now, LAST_INSERT_ID() AS last_id,
  IS_USED_LOCK('{db}') <=> CONNECTION_ID() AS locked, (SELECT count(*) FROM {db}.shadow) AS shadowed;
SHOW SESSION STATUS WHERE variable_name IN ('Com_prepare_sql', 'Com_ha_open', 'Com_lock_tables');
SELECT @@time_zone, @@sql_mode, @@foreign_key_checks, @note, @clientcontext_oauth_sub <=> 'forged' AS forged;
