-- Annotations came with 23ai and with late updates of 19c. ALL_ANNOTATIONS_USAGE
-- names the annotation's owner and not the object's, so only the account's own are read.
SELECT USER || '"' || object_name, column_name, 'comment',
  annotation_name || CASE WHEN annotation_value IS NOT NULL THEN '=' || SUBSTR(annotation_value, 1, 900) END
FROM user_annotations_usage
WHERE object_type IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW')
ORDER BY annotation_name
