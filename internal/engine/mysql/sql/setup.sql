-- Run this as an administrator, with the pool's database as the default: mysql DATABASE < FILE
-- First replace <password> with a password in single quotes. Until then the script stops there.

-- A read-only account. "ON *" means the tables of the default database.
CREATE USER IF NOT EXISTS {{.Account}} IDENTIFIED BY <password>;
GRANT SELECT, SHOW VIEW ON * TO {{.Account}};

-- An audit table that the account can add to, but not change.
{{template "audit_create.sql" .}};
GRANT INSERT (mcp_client, model, end_point_type, end_point_name, log_message, principal, request_ecid) ON {{.Table}} TO {{.Account}};
