package sqltext

// commonHarmless are the keywords, types and read-only functions that a
// parenthesis may follow on most engines.
const commonHarmless = `
	all and any as between by case cube default distinct else escape except exists filter first for from group grouping having
	in insert intersect is join lateral like limit next not offset on or over partition returning rollup row rows select set sets
	some table then union update using value values when where with within columns both leading trailing
	char character date dec decimal double float int integer interval nchar number numeric precision real time timestamp varchar
	abs acos acosh any_value ascii asin asinh atan atan2 atanh avg bit_length cast ceil ceiling char_length character_length chr
	coalesce concat concat_ws convert corr cos cosh cot count covar_pop covar_samp cume_dist current_date current_time
	current_timestamp degrees dense_rank exp extract first_value floor format greatest lag last_value lead least left length ln
	localtime localtimestamp log log10 lower lpad ltrim max md5 min mod now nth_value ntile nullif octet_length percent_rank
	percentile_cont percentile_disc pi position pow power radians rank regexp_count regexp_instr regexp_like regexp_replace
	regexp_substr regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace
	reverse right round row_number rpad rtrim sign sin sinh sqrt stddev stddev_pop stddev_samp string_agg substr substring sum
	tan tanh to_char to_date to_number to_timestamp translate trim trunc upper var_pop var_samp variance version width_bucket
	json json_array json_array_length json_arrayagg json_each json_exists json_object json_objectagg json_query json_scalar
	json_serialize json_table json_value xmlagg xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlparse xmlserialize xmltable
`
