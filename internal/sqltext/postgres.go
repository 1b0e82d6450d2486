package sqltext

// Postgres is PostgreSQL with standard_conforming_strings on, which the engine must ensure.
var Postgres = &Dialect{
	Name: "postgresql",
	features: postgresStrings | foldsDown | nestedComments | returnEndsLine | leadingHints | bareCalls |
		atomicBodies | psqlCommands,
	rules: rules(map[string]rule{
		"TABLE":                      {kind: Query, form: queryForm},
		"SHOW, FETCH, MOVE, CLOSE":   {kind: Query},
		"EXPLAIN":                    {kind: Query, form: explainForm},
		"DECLARE":                    {form: cursorForm},
		"MERGE":                      {kind: Change, form: changeForm},
		"COPY":                       {kind: Write, form: copyForm, traits: escaping},
		"DO, CALL, PREPARE, EXECUTE": {kind: Block},
		"SET, RESET":                 {kind: Setting, form: postgresSetForm},
		"DEALLOCATE, DISCARD":        {kind: Setting},
		"DISCARD ALL":                {kind: Setting, traits: alone | escaping},
		"BEGIN, START TRANSACTION":   {kind: Begin, form: beginForm},
		"SET TRANSACTION":            {kind: SetTransaction, form: beginForm},
		"END":                        {kind: Commit, form: endForm},
		"ABORT":                      {kind: Rollback, form: endForm},
		"PREPARE TRANSACTION":        {kind: Write, refusal: twoPhase},
		"REINDEX, CLUSTER":           {kind: Write, form: maintenanceForm},
		"LOAD":                       {kind: Write, traits: escaping | lingering},
		"CHECKPOINT":                 {kind: Write, traits: escaping},
		"ALTER SYSTEM":               {kind: Write, traits: alone | escaping},
		"GRANT, REVOKE, TRUNCATE, COMMENT, ANALYZE, ANALYSE, LOCK, LISTEN, UNLISTEN, NOTIFY, REFRESH, REASSIGN, " +
			"SECURITY LABEL, IMPORT": {kind: Write},
		"VACUUM, CREATE DATABASE, DROP DATABASE, CREATE TABLESPACE, DROP TABLESPACE, CREATE SUBSCRIPTION, " +
			"DROP SUBSCRIPTION": {kind: Write, traits: alone},
	}),
	settings: table(map[guard]string{
		protective: `transaction_read_only default_transaction_read_only statement_timeout lock_timeout transaction_timeout
			idle_in_transaction_session_timeout idle_session_timeout client_connection_check_interval deadlock_timeout
			session_replication_role temp_file_limit log_statement log_min_duration_statement log_min_error_statement
			log_min_messages track_activities zero_damaged_pages allow_system_table_mods lo_compat_privileges
			dynamic_library_path local_preload_libraries session_preload_libraries exit_on_error`,
		encoding:     "client_encoding names",
		stringSyntax: "standard_conforming_strings",
		commitMode:   "autocommit",
	}),
	builtins: table(map[role]string{
		writes: `nextval setval pg_notify lo_create lo_creat lo_unlink lo_put lo_from_bytea lowrite lo_truncate lo_truncate64
			pg_import_system_collations pg_restore_relation_stats pg_restore_attribute_stats pg_clear_relation_stats
			pg_clear_attribute_stats`,
		escapes: `pg_read_file pg_read_file_old pg_read_binary_file pg_stat_file pg_ls_dir pg_ls_logdir pg_ls_waldir pg_ls_tmpdir
			pg_ls_archive_statusdir pg_ls_logicalsnapdir pg_ls_logicalmapdir pg_ls_replslotdir pg_ls_summariesdir pg_logdir_ls
			pg_file_write pg_file_rename pg_file_unlink pg_file_sync pg_file_read pg_file_length lo_import lo_export
			dblink dblink_exec dblink_open dblink_fetch dblink_close dblink_send_query dblink_get_result dblink_cancel_query
			dblink_disconnect dblink_is_busy dblink_get_notify postgres_fdw_disconnect postgres_fdw_disconnect_all
			pg_terminate_backend pg_cancel_backend pg_reload_conf pg_rotate_logfile pg_rotate_logfile_old pg_promote
			pg_log_backend_memory_contexts pg_switch_wal pg_create_restore_point pg_start_backup pg_stop_backup
			pg_backup_stop pg_wal_replay_pause pg_wal_replay_resume pg_log_standby_snapshot pg_sync_replication_slots
			pg_create_physical_replication_slot pg_create_logical_replication_slot pg_drop_replication_slot
			pg_copy_physical_replication_slot pg_copy_logical_replication_slot pg_replication_slot_advance
			pg_logical_slot_get_changes pg_logical_slot_get_binary_changes pg_logical_emit_message
			pg_replication_origin_create pg_replication_origin_drop pg_replication_origin_advance
			pg_replication_origin_session_reset pg_replication_origin_xact_setup pg_replication_origin_xact_reset
			pg_stat_reset pg_stat_reset_shared pg_stat_reset_slru pg_stat_reset_single_table_counters
			pg_stat_reset_single_function_counters pg_stat_reset_replication_slot pg_stat_reset_subscription_stats
			pg_stat_reset_backend_stats pg_stat_statements_reset pg_nextoid
			brin_summarize_new_values brin_summarize_range brin_desummarize_range gin_clean_pending_list
			heap_force_kill heap_force_freeze pg_truncate_visibility_map pg_prewarm autoprewarm_dump_now
			autoprewarm_start_worker pg_buffercache_evict pg_buffercache_evict_all pg_buffercache_evict_relation
			query_to_xml query_to_xmlschema query_to_xml_and_xmlschema ts_stat ts_rewrite connectby xpath_table
			pg_background_launch http http_get http_post http_put http_patch http_delete http_head`,
		connects:   "dblink_connect dblink_connect_u pg_backup_start pg_replication_origin_session_setup",
		lingers:    "setseed",
		setsConfig: "set_config",
		runsQuery:  "crosstab crosstab2 crosstab3 crosstab4",
		harmless:   commonHarmless + postgresHarmless,
	}),
	reserved: set(`all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate
		collation column concurrently constraint create cross current_catalog current_date current_role current_schema
		current_time current_timestamp current_user default deferrable desc distinct do else end except false fetch for
		foreign freeze from full grant group having ilike in initially inner intersect into is isnull join lateral leading
		left like limit localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing
		primary references returning right select session_user similar some symmetric system_user table tablesample then
		to trailing true union unique user using variadic verbose when where window with`),
}

const postgresHarmless = `
	array ilike similar operator only variadic materialized conflict overlaps tablesample bernoulli system repeatable
	explain analyze verbose symmetric zone at to varying bit varbit bpchar timestamptz timetz int2 int4 int8 float4 float8 bool text
	age array_agg array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position
	array_positions array_prepend array_remove array_replace array_to_json array_to_string array_upper bit_and bit_or bit_xor
	bool_and bool_or btrim cardinality cbrt clock_timestamp col_description convert_from convert_to current_database
	current_schema current_schemas current_setting currval date_bin date_part date_trunc daterange decode div encode
	enum_first enum_last enum_range every factorial format_type gcd gen_random_uuid generate_series generate_subscripts get_bit
	get_byte has_any_column_privilege has_column_privilege has_database_privilege has_function_privilege has_schema_privilege
	has_sequence_privilege has_table_privilege host inet_client_addr inet_server_addr inet_server_port initcap int4range
	int8range isempty isfinite json_agg json_array_elements json_array_elements_text json_build_array json_build_object
	json_each_text json_extract_path json_extract_path_text json_object_agg json_object_keys json_populate_record
	json_populate_recordset json_strip_nulls json_to_record json_to_recordset json_typeof jsonb_agg jsonb_array_elements
	jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text
	jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys
	jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_populate_record
	jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof
	justify_days justify_hours justify_interval lastval lcm lower_inc lower_inf make_date make_interval make_time
	make_timestamp make_timestamptz masklen mode network normalize num_nonnulls num_nulls numrange obj_description overlay
	pg_backend_pid pg_blocking_pids pg_column_size pg_database_size pg_get_constraintdef pg_get_expr
	pg_get_function_arguments pg_get_function_identity_arguments pg_get_function_result pg_get_functiondef pg_get_indexdef
	pg_get_partkeydef pg_get_serial_sequence pg_get_triggerdef pg_get_userbyid pg_get_viewdef pg_has_role pg_indexes_size
	pg_is_in_recovery pg_postmaster_start_time pg_relation_size pg_size_pretty pg_sleep pg_table_is_visible pg_table_size
	pg_total_relation_size pg_typeof phraseto_tsquery plainto_tsquery quote_ident quote_literal quote_nullable random
	range_agg regexp_match regexp_matches regexp_split_to_array regexp_split_to_table row_to_json scale setweight sha224 sha256
	sha384 sha512 similarity split_part starts_with statement_timestamp string_to_array string_to_table strpos timeofday
	timezone to_hex to_json to_jsonb to_regclass to_regtype to_tsquery to_tsvector transaction_timestamp trim_scale ts_headline
	ts_rank ts_rank_cd tsrange tstzrange unaccent unnest upper_inc upper_inf uuidv4 uuidv7 websearch_to_tsquery xpath xpath_exists`
