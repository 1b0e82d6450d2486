SELECT schema_name, NOT (CAST(schema_name AS BINARY) <=> CAST(DATABASE() AS BINARY))
FROM information_schema.schemata
WHERE schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
