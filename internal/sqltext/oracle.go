package sqltext

// Oracle is Oracle Database, with the SQL*Plus lines that scripts for it have.
var Oracle = &Dialect{
	Name: "oracle",
	features: qStrings | hashNames | foldsUp | returnInDoubt | unicodeSpaces | numberedColons | bareCalls | databaseLinks |
		plsql | sqlplusCommands | implicitCommits | noReset,
	rules: rules(map[string]rule{
		"MERGE":           {kind: Change, form: changeForm},
		"DECLARE, CALL":   {kind: Block},
		"LOCK, EXPLAIN":   {kind: Write}, // EXPLAIN PLAN inserts into a table
		"ALTER SESSION":   {kind: Setting, form: alterSessionForm},
		"SET TRANSACTION": {kind: SetTransaction, form: beginForm},
		"SET ROLE, SET CONSTRAINT, SET CONSTRAINTS": {kind: Setting},
		"ALTER SYSTEM, ADMINISTER":                  {kind: Write, traits: commits | escaping},
		"GRANT, REVOKE, TRUNCATE, COMMENT, RENAME, ANALYZE, AUDIT, NOAUDIT, PURGE, FLASHBACK, ASSOCIATE, " +
			"DISASSOCIATE": {kind: Write, traits: commits},
	}),
	settings: table(map[guard]string{
		protective: "read_only ddl_lock_timeout container events sql_trace tracefile_identifier resumable guard sql_translation_profile",
	}),
	builtins: table(map[role]string{
		writes: "nextval",
		escapes: `utl_http utl_file utl_tcp utl_smtp utl_mail utl_inaddr utl_dbws httpuritype dburitype xdburitype urifactory
			bfilename dbms_pipe dbms_lock dbms_alert dbms_aq dbms_aqadm dbms_ldap dbms_xmlgen dbms_xmlquery dbms_xmlstore
			dbms_xmlsave dbms_xslprocessor dbms_sql dbms_sys_sql dbms_sqlhash dbms_scheduler dbms_job dbms_java dbms_java_test
			dbms_cloud dbms_cloud_ai dbms_datapump dbms_file_transfer dbms_backup_restore dbms_hs_passthrough dbms_system
			dbms_debug_jdwp apex_web_service apex_mail`,
		harmless: commonHarmless + `
			apply connect keep match_recognize measures minus model multiset nocycle of pattern pivot prior sample scn seed unpivot
			nulls cursor raw varchar2 nvarchar2 day hour second year zone block cv iterate order xml extractvalue
			add_months approx_count_distinct asciistr bin_to_num bitand cardinality collect compose decode decompose dump empty_blob
			empty_clob from_tz group_id grouping_id hextoraw initcap instr instrb json_mergepatch json_transform last_day lengthb
			listagg lnnvl median months_between nanvl new_time next_day nls_initcap nls_lower nls_upper nlssort numtodsinterval
			numtoyminterval nvl nvl2 ora_hash ratio_to_report rawtohex remainder rowidtochar soundex standard_hash stats_mode substrb
			sys_connect_by_path sys_context sys_extract_utc sys_guid to_binary_double to_binary_float to_blob to_clob to_dsinterval
			to_nchar to_timestamp_tz to_yminterval treat tz_offset unistr userenv validate_conversion vector_distance vsize xmlcast
			xmlquery xmltype`,
	}),
	reserved: set(`access add all alter and any as asc audit between by char check cluster column column_value comment compress
		connect create current date decimal default delete desc distinct drop else exclusive exists file float for from grant
		group having identified immediate in increment index initial insert integer intersect into is level like lock long
		maxextents minus mlslabel mode modify nested_table_id noaudit nocompress not nowait null number of offline on online
		option or order pctfree prior public raw rename resource revoke row rowid rownum rows select session set share size
		smallint start successful synonym sysdate table then to trigger true false uid union unique update user validate values varchar
		varchar2 view whenever where with`),
}
