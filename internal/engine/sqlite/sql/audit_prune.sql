DELETE FROM {{.Table}} WHERE created_on < strftime('%Y-%m-%d %H:%M:%f', 'now', '-{{.Seconds}} seconds')
