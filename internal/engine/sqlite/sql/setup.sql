-- SQLite has no accounts: mcp.writes=none opens the file read-only for callers.
-- The trigger keeps any program from editing the audit table's rows by mistake. `audit prune` may delete them.
{{template "audit_create.sql" .}};
CREATE TRIGGER IF NOT EXISTS "dbtools$mcp_log_no_update" BEFORE UPDATE ON "dbtools$mcp_log"
BEGIN SELECT RAISE(ABORT, 'the audit table is insert-only'); END;
