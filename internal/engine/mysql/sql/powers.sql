SELECT DISTINCT phrase, matters
FROM (SELECT grantee, privilege_type, is_grantable FROM information_schema.user_privileges
      UNION ALL SELECT grantee, privilege_type, is_grantable FROM information_schema.schema_privileges
      UNION ALL SELECT grantee, privilege_type, is_grantable FROM information_schema.table_privileges WHERE table_name <> 'dbtools$mcp_log'
      UNION ALL SELECT grantee, privilege_type, is_grantable FROM information_schema.column_privileges WHERE table_name <> 'dbtools$mcp_log') held
JOIN (SELECT 'is a superuser' AS phrase, 'always' AS matters, 'SUPER,SYSTEM_VARIABLES_ADMIN' AS needs
      UNION ALL SELECT 'can create accounts', 'always', 'CREATE USER'
      UNION ALL SELECT 'can grant its privileges to others', 'always', 'GRANT'
      UNION ALL SELECT 'can reach the server''s files', 'always', 'FILE'
      UNION ALL SELECT 'can see other accounts'' statements', 'always', 'PROCESS'
      UNION ALL SELECT 'can end other accounts'' sessions', 'always', 'CONNECTION_ADMIN,CONNECTION ADMIN'
      UNION ALL SELECT 'can stop the server', 'always', 'SHUTDOWN'
      UNION ALL SELECT 'can change tables', 'write', 'INSERT,UPDATE,DELETE,ALTER,DROP'
      UNION ALL SELECT 'can create objects', 'write', 'CREATE,CREATE VIEW,CREATE ROUTINE,TRIGGER,EVENT') powers
  ON FIND_IN_SET(privilege_type, needs) OR needs = 'GRANT' AND is_grantable = 'YES'
-- A grantee starts with a quote. For why none is written here, see audit_find.sql.
WHERE REPLACE(grantee, LEFT(grantee, 1), '') = CURRENT_USER()
UNION ALL
SELECT 'has a role, whose privileges only SHOW GRANTS lists', 'write' FROM DUAL WHERE COALESCE(CURRENT_ROLE(), 'NONE') <> 'NONE'
