SELECT 'main."dbtools$mcp_log"', count(*), 1
FROM pragma_table_info('dbtools$mcp_log', 'main')
WHERE lower(name) IN ('log_message', 'principal', 'request_ecid')
