WITH n AS (SELECT LEVEL AS i FROM dual CONNECT BY LEVEL <= 3000)
SELECT SUM(MOD(a.i * b.i + c.i, 7)) FROM n a, n b, n c
