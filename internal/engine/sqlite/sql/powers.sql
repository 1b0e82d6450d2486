-- SQLite has no accounts: mcp.writes and the file's permissions decide.
SELECT '', '' WHERE 0
