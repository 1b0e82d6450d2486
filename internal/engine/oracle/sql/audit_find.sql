WITH place AS (
  SELECT NVL(MAX(s.table_owner), SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) AS owner_name,
         NVL(MAX(s.table_name), 'DBTOOLS$MCP_LOG') AS log_name
  FROM all_synonyms s
  WHERE s.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') AND s.synonym_name = 'DBTOOLS$MCP_LOG'
), audit_table AS (
  SELECT p.owner_name, p.log_name,
         (SELECT COUNT(*) FROM all_tab_columns c
          WHERE c.owner = p.owner_name AND c.table_name = p.log_name
            AND c.column_name IN ('LOG_MESSAGE', 'PRINCIPAL', 'REQUEST_ECID')) AS known
  FROM place p
)
SELECT '"' || a.owner_name || '"."' || a.log_name || '"' AS qualified_name, a.known,
       CASE
         WHEN SYS_CONTEXT('USERENV', 'DATABASE_ROLE') <> 'PRIMARY' THEN 0
         -- Without a quota a table can be created, but its first row fails.
         WHEN a.known = 0 AND a.owner_name = USER
           AND NOT EXISTS (SELECT 1 FROM session_privs v WHERE v.privilege = 'UNLIMITED TABLESPACE')
           AND NOT EXISTS (SELECT 1 FROM user_ts_quotas q WHERE q.max_bytes <> 0) THEN 0
         -- The identity column needs a sequence.
         WHEN a.known = 0 THEN
           (SELECT CASE COUNT(DISTINCT REPLACE(v.privilege, ' ANY')) WHEN 2 THEN 1 ELSE 0 END FROM session_privs v
            WHERE v.privilege IN ('CREATE ANY TABLE', 'CREATE ANY SEQUENCE')
              OR v.privilege IN ('CREATE TABLE', 'CREATE SEQUENCE') AND a.owner_name = USER)
         WHEN a.owner_name = USER THEN 1
         WHEN EXISTS (SELECT 1 FROM session_privs v WHERE v.privilege = 'INSERT ANY TABLE') THEN 1
         ELSE
           (SELECT SIGN(COUNT(*)) FROM all_tab_privs g
            WHERE g.table_schema = a.owner_name AND g.table_name = a.log_name AND g.privilege = 'INSERT')
       END AS may_write
FROM audit_table a
