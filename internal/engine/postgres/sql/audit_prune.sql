DELETE FROM {{.Table}} WHERE created_on < now() - interval '{{.Seconds}} seconds'
