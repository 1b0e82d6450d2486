SELECT :in_names, cid + 1, name, type, NULL, "notnull", NULL, NULL, 'DEFAULT', dflt_value
FROM pragma_table_xinfo(:in_names, 'main')
WHERE hidden <> 1
