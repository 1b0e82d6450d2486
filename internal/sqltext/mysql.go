package sqltext

import (
	"maps"
	"slices"
	"strings"
)

// MySQL is MySQL and MariaDB with a sql_mode that leaves quoting alone.
var MySQL = &Dialect{
	Name: "mysql",
	features: backslashEscapes | doubleQuotedText | backticks | digitNames | dollarNames | mysqlComments | userVariables |
		questionMarks | compounds | mysqlCommands | implicitCommits | noReset,
	rules: rules(map[string]rule{
		"TABLE, SHOW":               {kind: Query, form: queryForm},
		"HELP, CHECKSUM":            {kind: Query},
		"EXPLAIN, DESCRIBE, DESC":   {kind: Query, form: explainForm},
		"ANALYZE":                   {form: analyzeForm},
		"REPLACE, HANDLER":          {kind: Write},
		"LOAD DATA, LOAD XML":       {kind: Write, form: loadForm, traits: escaping},
		"CALL, DO, DECLARE, SIGNAL": {kind: Block},
		"PREPARE, EXECUTE":          {kind: Block, traits: dynamic},
		"SET":                       {kind: Setting, form: mysqlSetForm},
		"SET STATEMENT":             {form: setStatementForm},
		"USE, SET ROLE, DEALLOCATE, DROP PREPARE, GET": {kind: Setting},
		"BEGIN, START TRANSACTION":                     {kind: Begin, form: beginForm},
		"SET TRANSACTION":                              {kind: SetTransaction, form: beginForm},
		"XA":                                           {kind: Write, refusal: twoPhase},
		"SOURCE, SYSTEM":                               {refusal: clientFile},
		"GRANT, REVOKE, TRUNCATE, RENAME, LOCK, UNLOCK, OPTIMIZE, REPAIR, CHECK, CACHE, LOAD INDEX, ANALYZE TABLE, " +
			"ANALYZE TABLES, ANALYZE LOCAL, ANALYZE NO_WRITE_TO_BINLOG, SET DEFAULT": {kind: Write, traits: commits},
		"KILL, SHUTDOWN, RESTART, FLUSH, RESET, PURGE, CHANGE, START, STOP, INSTALL, UNINSTALL, BINLOG, BACKUP, CLONE, " +
			"IMPORT, SET RESOURCE": {kind: Write, traits: commits | escaping},
	}),
	settings: table(map[guard]string{
		protective: `transaction_read_only tx_read_only max_execution_time max_statement_time lock_wait_timeout
			innodb_lock_wait_timeout wait_timeout net_read_timeout net_write_timeout idle_transaction_timeout
			idle_readonly_transaction_timeout idle_write_transaction_timeout completion_type sql_log_bin sql_log_off
			pseudo_thread_id pseudo_slave_mode pseudo_replica_mode gtid_next debug debug_dbug debug_sync wsrep_on
			max_session_mem_used`,
		encoding:   "names charset character char character_set_client character_set_results character_set_connection",
		quoting:    "sql_mode",
		commitMode: "autocommit",
	}),
	builtins: table(map[role]string{
		writes: "nextval setval",
		escapes: `load_file sys_exec sys_eval sys_get sys_set sys_bineval spider_direct_sql spider_bg_direct_sql spider_copy_tables
			spider_ping_table mroonga_command asynchronous_connection_failover_add_source asynchronous_connection_failover_delete_source
			asynchronous_connection_failover_add_managed asynchronous_connection_failover_delete_managed
			asynchronous_connection_failover_reset group_replication_set_as_primary group_replication_switch_to_single_primary_mode
			group_replication_switch_to_multi_primary_mode group_replication_set_write_concurrency
			group_replication_set_communication_protocol group_replication_enable_member_action
			group_replication_disable_member_action group_replication_reset_member_actions keyring_key_store keyring_key_remove
			keyring_key_generate keyring_key_fetch audit_log_rotate audit_log_filter_set_filter audit_log_filter_remove_filter
			audit_log_filter_set_user audit_log_filter_remove_user audit_log_filter_flush audit_api_message_emit_udf
			version_tokens_set version_tokens_edit version_tokens_delete`,
		lingers:    "get_lock service_get_read_locks service_get_write_locks",
		setsLastID: "last_insert_id",
		harmless:   commonHarmless + mysqlHarmless,
	}),
	reserved: set(`accessible add all alter analyze and array as asc asensitive before between bigint binary blob both by call
		cascade case change char character check collate column condition constraint continue convert create cross cube
		cume_dist current_date current_role current_time current_timestamp current_user cursor database databases day_hour
		day_microsecond day_minute day_second dec decimal declare default delayed delete delete_domain_id dense_rank desc describe
		deterministic distinct distinctrow div do_domain_ids double drop dual each else elseif empty enclosed escaped except exists exit
		explain external false fetch first_value float float4 float8 for force foreign from fulltext function generated get grant group
		grouping groups having high_priority hour_microsecond hour_minute hour_second if ignore ignore_domain_ids in index infile
		inner inout insensitive insert int int1 int2 int3 int4 int8 integer intersect interval into io_after_gtids
		io_before_gtids is iterate join json_table key keys kill lag last_value lateral lead leading leave left library like limit
		linear lines load localtime localtimestamp lock long longblob longtext loop low_priority manual master_bind
		master_demote_to_replica master_demote_to_slave master_ssl_verify_server_cert match maxvalue mediumblob mediumint
		mediumtext member middleint minute_microsecond minute_second mod modifies natural no_write_to_binlog not nth_value ntile
		null numeric of offset on optimize optimizer_costs option optionally or order out outer outfile over page_checksum parallel
		parse_vcol_expr partition percent_rank portion precision primary procedure purge qualify range rank read read_write reads
		real recursive ref_system_id references regexp release rename repeat replace require resignal restrict return
		returning revoke right rlike row row_number rows schema schemas second_microsecond select sensitive separator set sets
		show signal smallint spatial specific sql sql_big_result sql_buffer_result sql_cache sql_calc_found_rows sql_no_cache
		sql_small_result sqlexception sqlstate sqlwarning ssl starting stats_auto_recalc stats_persistent stats_sample_pages
		stored straight_join system table tablesample terminated then tinyblob tinyint tinytext to trailing trigger true undo
		union unique unlock unsigned update usage use using utc_date utc_time utc_timestamp values varbinary varchar varcharacter
		varying vector virtual when where while window with write xor year_month zerofill`),
}

// What each sql_mode turns on or off. MySQL 5.7 and MariaDB have the combined modes.
var sqlModes = table(map[feature]string{
	backslashEscapes:                     "no_backslash_escapes",
	doubleQuotedText:                     "ansi_quotes ansi db2 maxdb postgresql",
	doubleQuotedText | brackets:          "mssql",
	doubleQuotedText | plsql | bareCalls: "oracle",
	backslashEscapes | doubleQuotedText | brackets | plsql | bareCalls: "all",
})

// mysqlVariants holds a dialect for each combination of sqlModes, by what it turns on or off.
var mysqlVariants = func() map[feature]*Dialect {
	variants := map[feature]*Dialect{0: MySQL}
	for _, mode := range sqlModes {
		for _, earlier := range slices.Collect(maps.Keys(variants)) {
			if variants[earlier|mode] == nil {
				variants[earlier|mode] = MySQL.toggle(earlier | mode)
			}
		}
	}
	return variants
}()

// mysqlUnknown reads only text that means the same in every sql_mode.
var mysqlUnknown = MySQL.toggle(unknownMode | doubleQuotedText | bareCalls)

func (d *Dialect) toggle(features feature) *Dialect {
	variant := *d
	variant.features ^= features
	return &variant
}

// MySQLMode returns the dialect of a MySQL or MariaDB session with this sql_mode.
func MySQLMode(sqlMode string) *Dialect {
	var toggled feature
	for mode := range strings.SplitSeq(sqlMode, ",") {
		toggled |= lookup(sqlModes, strings.TrimSpace(mode))
	}
	return mysqlVariants[toggled]
}

const mysqlHarmless = `
	against binary div index key match regexp rlike xor straight_join explain analyze datetime
	bigint tinyint smallint mediumint varbinary bit coercibility name_const uncompressed_length is_ipv4_mapped updatexml
	st_srid st_aswkt st_asbinary st_aswkb st_length st_buffer st_centroid st_geomfromgeojson st_geomfromwkb st_pointfromtext
	st_envelope st_geometrytype mbrcontains mbrwithin mbrintersects linestring polygon
	adddate addtime aes_decrypt aes_encrypt bin bin_to_uuid bit_and bit_count bit_or bit_xor charset collation compress
	connection_id conv convert_tz crc32 curdate current_role current_user curtime database date_add date_format date_sub datediff
	day dayname dayofmonth dayofweek dayofyear elt export_set extractvalue field find_in_set format_bytes found_rows from_base64
	from_days from_unixtime get_format group_concat hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa instr
	is_free_lock is_ipv4 is_ipv6 is_used_lock is_uuid isnull json_array_append json_array_insert json_compact json_contains
	json_contains_path json_depth json_detailed json_extract json_insert json_keys json_length json_merge json_merge_patch
	json_merge_preserve json_overlaps json_pretty json_quote json_remove json_replace json_search json_set json_type
	json_unquote json_valid last_day lcase locate log2 make_set makedate maketime median microsecond mid minute month
	monthname oct of ord period_add period_diff point quarter quote rand random_bytes row_count schema sec_to_time second session_user
	sha sha1 sha2 sleep soundex space st_area st_asgeojson st_astext st_contains st_distance st_distance_sphere st_geomfromtext
	st_intersects st_within st_x st_y std str_to_date strcmp subdate substring_index subtime sysdate system_user time_format
	time_to_sec timediff timestampadd timestampdiff to_base64 to_days to_seconds truncate ucase uncompress unhex unix_timestamp
	user utc_date utc_time utc_timestamp uuid uuid_to_bin week weekday weekofyear weight_string year yearweek`
