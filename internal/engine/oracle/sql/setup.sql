-- Run this in the pool's pluggable database as an administrator, in SQL*Plus or SQLcl.

-- A read-only account. The client asks for its password.
SET VERIFY OFF
SET SERVEROUTPUT ON
CREATE USER {{.Account}} IDENTIFIED BY "&password";
GRANT CREATE SESSION TO {{.Account}};

-- It may read the tables and views that applications have now. Narrow the list to the schemas that it needs.
-- READ, unlike SELECT, does not let it lock rows.
BEGIN
  FOR o IN (SELECT x.owner, x.object_name
            FROM all_objects x, all_users u
            WHERE u.username = x.owner AND u.oracle_maintained = 'N' AND x.object_type IN ('TABLE', 'VIEW')
              AND x.generated = 'N' AND x.secondary = 'N' AND x.status = 'VALID' AND x.object_name <> 'DBTOOLS$MCP_LOG') LOOP
    BEGIN
      EXECUTE IMMEDIATE 'GRANT READ ON "' || o.owner || '"."' || o.object_name || q'[" TO {{.Account}}]';
    EXCEPTION
      WHEN OTHERS THEN
        DBMS_OUTPUT.PUT_LINE(o.owner || '.' || o.object_name || ': ' || SQLERRM);
    END;
  END LOOP;
END;
/

-- An audit table that the account can add to, but not read or change. An owner can always
-- change its table, so this one has an owner that nobody signs in as.
CREATE USER sqlgate_audit IDENTIFIED EXTERNALLY ACCOUNT LOCK;
GRANT UNLIMITED TABLESPACE TO sqlgate_audit;
CREATE TABLE sqlgate_audit.DBTOOLS$MCP_LOG {{template "columns" .}};
GRANT INSERT ON sqlgate_audit.DBTOOLS$MCP_LOG TO {{.Account}};
CREATE SYNONYM {{.Account}}.DBTOOLS$MCP_LOG FOR sqlgate_audit.DBTOOLS$MCP_LOG;
