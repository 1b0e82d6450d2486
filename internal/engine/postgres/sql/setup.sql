-- Run this in the pool's database as a superuser. It is safe to run again.
BEGIN;

-- A read-only account. Give it a password afterwards; in psql: \password {{.Account}}
DO $setup$
DECLARE
  account CONSTANT text := {{.AccountLiteral}};
  schema_name text;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = account) THEN
    EXECUTE format('CREATE ROLE %I LOGIN', account);
  END IF;
  EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), account);
  FOR schema_name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'sqlgate') LOOP
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', schema_name, account);
    EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA %I TO %I', schema_name, account);
  END LOOP;
END
$setup$;

-- An audit table that the account can add to, but not read or change.
{{template "audit_create.sql" .}};
ALTER TABLE {{.Table}} OWNER TO CURRENT_USER;
REVOKE ALL ON {{.Table}} FROM PUBLIC, {{.Account}};
GRANT INSERT (mcp_client, model, end_point_type, end_point_name, log_message, principal, request_ecid) ON {{.Table}} TO {{.Account}};

-- Signed identity: sqlgate.context('oauth_sub') returns what no caller's SQL can forge.
CREATE SCHEMA IF NOT EXISTS sqlgate;
ALTER SCHEMA sqlgate OWNER TO CURRENT_USER;
GRANT USAGE ON SCHEMA sqlgate TO PUBLIC;

-- The key is 64 characters, one block of SHA-256; the pads are those of HMAC (RFC 2104).
CREATE TABLE IF NOT EXISTS sqlgate.identity_key (key text NOT NULL, inner_pad bytea NOT NULL, outer_pad bytea NOT NULL);
ALTER TABLE sqlgate.identity_key ENABLE ROW LEVEL SECURITY; -- with no policy, so that pg_read_all_data sees nothing
REVOKE ALL ON sqlgate.identity_key FROM PUBLIC, {{.Account}};
WITH fresh AS MATERIALIZED (SELECT replace(gen_random_uuid()::text || gen_random_uuid()::text, '-', '') AS key)
INSERT INTO sqlgate.identity_key
SELECT key,
       string_agg(set_byte('\x00', 0, ascii(substr(key, i, 1)) # 54), '' ORDER BY i),
       string_agg(set_byte('\x00', 0, ascii(substr(key, i, 1)) # 92), '' ORDER BY i)
FROM fresh, generate_series(1, 64) AS i
WHERE NOT EXISTS (SELECT FROM sqlgate.identity_key)
GROUP BY key;

CREATE OR REPLACE FUNCTION sqlgate.mac(message text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $mac$
BEGIN
  RETURN (SELECT encode(sha256(outer_pad || sha256(inner_pad || convert_to(message, 'UTF8'))), 'hex') FROM sqlgate.identity_key);
END
$mac$;

-- A seal holds for one transaction of one backend.
CREATE OR REPLACE FUNCTION sqlgate.seal(attributes text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $seal$
BEGIN
  RETURN sqlgate.mac('seal ' || pg_backend_pid() || ' ' || encode(timestamptz_send(now()), 'hex') || ' ' || attributes);
END
$seal$;

-- sqlgate calls this at the start of each transaction. A caller's SQL always starts with
-- a comment, so it never matches the first test, even with a signature that it has seen.
CREATE OR REPLACE FUNCTION sqlgate.enter(attributes text, expires bigint, signature text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $enter$
BEGIN
  IF current_query() IS DISTINCT FROM 'SELECT sqlgate.enter($1, $2, $3)' THEN
    RAISE insufficient_privilege USING MESSAGE = 'only sqlgate may set the identity';
  ELSIF (sqlgate.mac(signature) = sqlgate.mac(sqlgate.mac('enter ' || expires || ' ' || attributes))) IS NOT TRUE THEN
    RAISE insufficient_privilege USING MESSAGE = 'the identity''s signature is wrong', HINT = 'mcp.identity.key must be the key in sqlgate.identity_key.';
  ELSIF expires < extract(epoch FROM clock_timestamp()) THEN
    RAISE insufficient_privilege USING MESSAGE = 'the identity''s signature has expired', HINT = 'Check the clocks of sqlgate and the database.';
  END IF;
  PERFORM set_config('sqlgate.attributes', attributes, true), set_config('sqlgate.seal', sqlgate.seal(attributes), true);
END
$enter$;

-- NULL unless sqlgate set the identity in this transaction.
CREATE OR REPLACE FUNCTION sqlgate.context(attribute text) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $context$
DECLARE
  attributes CONSTANT text := current_setting('sqlgate.attributes', true);
BEGIN
  IF current_setting('sqlgate.seal', true) = sqlgate.seal(attributes) THEN
    RETURN attributes::json ->> lower(attribute);
  END IF;
  RETURN NULL;
END
$context$;

REVOKE ALL ON FUNCTION sqlgate.mac, sqlgate.seal, sqlgate.enter FROM PUBLIC, {{.Account}};
GRANT EXECUTE ON FUNCTION sqlgate.enter TO {{.Account}};
GRANT EXECUTE ON FUNCTION sqlgate.context TO PUBLIC;
COMMIT;

-- Store this as the pool's secret mcp.identity.key.
SELECT key AS "mcp.identity.key" FROM sqlgate.identity_key;
