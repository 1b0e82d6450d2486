DELETE FROM {{.Table}} WHERE created_on < NOW(6) - INTERVAL {{.Seconds}} SECOND
