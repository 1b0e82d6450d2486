-- Each change to a catalog row gives it a new xmin, so the rows' count and the
-- sum of their xmins tell whether anything changed. age() is the cheap way to
-- read an xid as a number; taking away age('3') makes it independent of now.
-- Row estimates are updated in place, and pg_authid cannot be read, so both go
-- in by value. OIDs under 16384 are the system's. Temporary tables don't count.
WITH temporary AS (SELECT oid FROM pg_catalog.pg_class WHERE relpersistence = 't')
SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1),
  current_setting('TimeZone'),
  current_schema(),
  concat_ws(' ', count(*), (sum(age(xmin)) - count(*) * age('3'::xid)) & 4294967295,
    current_schemas(false),
    (SELECT sum(hashfloat4(reltuples) # oid::int) FROM pg_catalog.pg_class WHERE oid >= 16384 AND relpersistence <> 't'),
    (SELECT string_agg(oid || rolname, ' ' ORDER BY oid) FROM pg_catalog.pg_roles WHERE pg_has_role(oid, 'USAGE')))
FROM (
  SELECT xmin FROM (
    SELECT oid, xmin FROM pg_catalog.pg_class
    UNION ALL SELECT attrelid, xmin FROM pg_catalog.pg_attribute WHERE attnum > 0
    UNION ALL SELECT adrelid, xmin FROM pg_catalog.pg_attrdef
    UNION ALL SELECT conrelid, xmin FROM pg_catalog.pg_constraint
    UNION ALL SELECT indrelid, xmin FROM pg_catalog.pg_index
    UNION ALL SELECT ev_class, xmin FROM pg_catalog.pg_rewrite
    UNION ALL SELECT inhrelid, xmin FROM pg_catalog.pg_inherits
    UNION ALL SELECT objoid, xmin FROM pg_catalog.pg_description
  ) part WHERE oid >= 16384 AND oid NOT IN (SELECT oid FROM temporary)
  UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE conrelid = 0 AND contypid >= 16384
  UNION ALL SELECT xmin FROM pg_catalog.pg_type WHERE oid >= 16384 AND typrelid = 0 AND typarray <> 0
  UNION ALL SELECT xmin FROM pg_catalog.pg_enum
  UNION ALL SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= 16384
  UNION ALL SELECT xmin FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_'
  UNION ALL SELECT xmin FROM pg_catalog.pg_depend WHERE refclassid = 'pg_catalog.pg_extension'::regclass
) catalog_row
