-- The first number of each statistic counts rows; that of a partial index counts fewer.
SELECT tbl, NULL, 'rows', max(CAST(stat AS INTEGER)) FROM main.sqlite_stat1 GROUP BY tbl
