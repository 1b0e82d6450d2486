SELECT e.type, e.attribute, e.line, e.position, e.text
FROM all_errors e
WHERE e.owner = NVL(:1, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) AND e.name = :2 AND e.type IN (:3, :4)
ORDER BY e.type, e.sequence
