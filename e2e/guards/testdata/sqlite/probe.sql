SELECT (SELECT * FROM pragma_foreign_keys) AS keys, (SELECT * FROM pragma_recursive_triggers) AS recursion,
  (SELECT * FROM pragma_reverse_unordered_selects) AS reversed, (SELECT * FROM pragma_cache_size) AS cache, 'a' LIKE 'A' AS folds,
  (SELECT count(*) FROM sqlite_temp_schema) AS temporary, (SELECT count(*) FROM pragma_database_list WHERE seq > 1) AS attached,
  last_insert_rowid() AS last_id, total_changes() AS changed;
