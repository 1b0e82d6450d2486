SELECT CONCAT(COALESCE(CONCAT('`', REPLACE(DATABASE(), '`', '``'), '`.'), ''), '`dbtools$mcp_log`'),
       COUNT(*),
       CASE
         WHEN DATABASE() IS NULL OR CONCAT(@@read_only) NOT IN ('0', 'OFF') THEN 0
         WHEN COUNT(*) > 0 THEN MAX(privileges LIKE '%insert%')
         -- The server does not list what a role grants, so an account that has one may try.
         WHEN COALESCE(CURRENT_ROLE(), 'NONE') <> 'NONE' THEN 1
         ELSE (SELECT COUNT(DISTINCT privilege_type) = 2
               FROM (SELECT grantee, privilege_type FROM information_schema.user_privileges
                     UNION ALL
                     SELECT grantee, privilege_type FROM information_schema.schema_privileges WHERE DATABASE() LIKE table_schema) held
               -- A grantee starts with a quote. Written here, one would fail under NO_BACKSLASH_ESCAPES:
               -- MySQL prints this condition with a backslash and parses it again.
               WHERE REPLACE(grantee, LEFT(grantee, 1), '') = CURRENT_USER() AND privilege_type IN ('CREATE', 'INSERT'))
       END
FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name = 'dbtools$mcp_log' AND column_name IN ('log_message', 'principal', 'request_ecid')
