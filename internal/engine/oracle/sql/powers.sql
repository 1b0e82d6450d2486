SELECT 'has the role ' || r.role AS phrase, 'always' AS matters
FROM session_roles r
WHERE r.role IN ('DBA', 'PDB_DBA', 'IMP_FULL_DATABASE', 'DATAPUMP_IMP_FULL_DATABASE')
UNION ALL
SELECT 'has the privilege ' || v.privilege, 'always'
FROM session_privs v
WHERE v.privilege IN ('ALTER SYSTEM', 'ALTER DATABASE', 'ALTER USER', 'GRANT ANY PRIVILEGE', 'GRANT ANY ROLE', 'GRANT ANY OBJECT PRIVILEGE',
                      'CREATE ANY DIRECTORY', 'CREATE EXTERNAL JOB', 'EXECUTE ANY PROCEDURE', 'EXEMPT ACCESS POLICY')
UNION ALL
SELECT 'has the privilege ' || v.privilege, 'write'
FROM session_privs v
WHERE v.privilege IN ('INSERT ANY TABLE', 'UPDATE ANY TABLE', 'DELETE ANY TABLE', 'ALTER ANY TABLE', 'DROP ANY TABLE',
                      'CREATE TABLE', 'CREATE PROCEDURE', 'CREATE JOB', 'CREATE DATABASE LINK')
UNION ALL
SELECT 'owns tables', 'write'
FROM dual
WHERE EXISTS (SELECT 1 FROM all_tables t WHERE t.owner = USER AND t.table_name <> 'DBTOOLS$MCP_LOG')
UNION ALL
SELECT 'can change other accounts'' tables', 'write'
FROM dual
WHERE EXISTS (SELECT 1 FROM all_tab_privs g, all_users u
              WHERE u.username = g.table_schema AND u.oracle_maintained = 'N' AND g.table_schema <> USER
                AND g.privilege IN ('INSERT', 'UPDATE', 'DELETE', 'ALTER') AND g.table_name <> 'DBTOOLS$MCP_LOG')
