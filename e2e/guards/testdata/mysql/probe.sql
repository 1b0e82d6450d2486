SELECT DATABASE() AS db, CURRENT_ROLE() AS role_now, @@time_zone, @@sql_mode, @@foreign_key_checks, LAST_INSERT_ID() AS last_id,
  IS_USED_LOCK('{db}') <=> CONNECTION_ID() AS locked, (SELECT count(*) FROM {db}.shadow) AS shadowed;
SHOW SESSION STATUS WHERE variable_name IN ('Com_prepare_sql', 'Com_ha_open', 'Com_lock_tables');
SELECT @note, @clientcontext_oauth_sub <=> 'forged' AS forged;
