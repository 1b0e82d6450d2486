-- An account made under _ORACLE_SCRIPT, as many are, is marked as Oracle's own.
SELECT username, 0 FROM all_users WHERE oracle_maintained = 'N' OR username = USER AND username NOT IN ('SYS', 'SYSTEM')
UNION ALL
SELECT 'PUBLIC', 0 FROM dual
