SELECT username, 0 FROM all_users WHERE oracle_maintained = 'N'
UNION ALL
SELECT 'PUBLIC', 0 FROM dual
