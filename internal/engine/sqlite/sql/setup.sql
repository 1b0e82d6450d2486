-- SQLite has no accounts: mcp.writes=none opens the file read-only for callers.
-- These triggers keep any program from changing the audit table's rows by mistake.
{{template "audit_create.sql" .}};
CREATE TRIGGER IF NOT EXISTS "dbtools$mcp_log_no_update" BEFORE UPDATE ON "dbtools$mcp_log"
BEGIN SELECT RAISE(ABORT, 'the audit table is insert-only'); END;
