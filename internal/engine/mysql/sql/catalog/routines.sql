SELECT CONCAT(specific_name, ' ', routine_type, ' '), 1, NULL, ordinal_position, parameter_name, parameter_mode, dtd_identifier, 0
FROM information_schema.parameters
WHERE specific_schema = COALESCE(:in_schema, DATABASE())
