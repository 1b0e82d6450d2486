SELECT 'SQLite ' || sqlite_version(), 'UTC', 'main', 'rows follow';

-- The text itself, since another file with the same schema_version may take this one's place.
SELECT sql FROM main.sqlite_schema;

-- ANALYZE leaves the schema as it was. Until it first runs, this table is missing.
SELECT tbl, stat FROM main.sqlite_stat1
