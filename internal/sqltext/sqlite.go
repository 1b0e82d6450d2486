package sqltext

// SQLite is SQLite 3.
var SQLite = &Dialect{
	Name: "sqlite",
	features: backticks | brackets | stringNames | markIsSpace | questionMarks | sigilVariables | triggerBodies |
		dotCommands | tempLingers,
	rules: rules(map[string]rule{
		"EXPLAIN":                   {kind: Query, form: explainForm},
		"REPLACE, ANALYZE, REINDEX": {kind: Write},
		"VACUUM":                    {kind: Write, form: vacuumForm, traits: alone},
		"ATTACH, DETACH":            {kind: Write, refusal: otherFiles},
		"PRAGMA":                    {kind: Setting, form: pragmaForm},
		"BEGIN":                     {kind: Begin, form: beginForm},
		"END":                       {kind: Commit, form: endForm},
	}),
	settings: table(map[guard]string{
		pragmaReads: `table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list foreign_key_check
			integrity_check quick_check`,
		pragmaActs:     "optimize incremental_vacuum wal_checkpoint",
		pragmaPersists: "user_version application_id default_cache_size",
		outsideTxn:     "journal_mode auto_vacuum page_size",
		protective: `query_only busy_timeout locking_mode trusted_schema hard_heap_limit soft_heap_limit max_page_count
			cache_size mmap_size threads`,
		reachesFiles: "temp_store_directory data_store_directory",
		corrupts:     "writable_schema schema_version",
	}),
	builtins: table(map[role]string{
		forbidden: "load_extension",
		escapes:   "readfile writefile fsdir fts3_tokenizer",
		harmless: commonHarmless + `conflict glob match regexp materialized
			bm25 changes datetime group_concat hex highlight if ifnull iif instr json_error_position json_extract json_group_array
			json_group_object json_insert json_patch json_pretty json_quote json_remove json_replace json_set json_tree json_type
			json_valid jsonb jsonb_array jsonb_extract jsonb_object julianday last_insert_rowid likelihood likely log2 printf
			pragma_foreign_key_list pragma_index_info pragma_index_list pragma_index_xinfo pragma_table_info pragma_table_list
			pragma_table_xinfo generate_series quote random randomblob snippet soundex sqlite_version strftime sys_context timediff
			total total_changes typeof unhex unicode unistr unixepoch unlikely zeroblob`,
	}),
	reserved: set(`add all alter and as autoincrement between case cast check collate commit constraint create cross current_date
		current_time current_timestamp default deferrable delete distinct drop else escape except exists false foreign from full
		group having if in index indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or
		order outer primary raise references returning right select set table then to transaction true union unique update
		using values when where with`),
}
