// Parses a JSON array of Oracle statements, on standard input, with the ANTLR grammar of antlr4ts-sql.
// For each it prints the syntax errors, the tables, and each column with the tables that it may belong to.
const { antlr4tsSQL, PredictionMode, SQLDialect } = require("antlr4ts-sql");

const sql = new antlr4tsSQL(SQLDialect.PLSQL);

function check(text, mode) {
  const errors = [];
  const listener = { syntaxError: (_recognizer, _symbol, line, column, message) => errors.push(`${line}:${column} ${message.slice(0, 150)}`) };
  const parser = sql.getParser(sql.getTokens(text, [listener]), [listener]);
  parser.interpreter.setPredictionMode(mode);
  const tree = sql.getParseTree(parser);
  // SLL is much faster, but now and then refuses what the grammar allows.
  if (errors.length > 0) return mode === PredictionMode.SLL ? check(text, PredictionMode.LL) : { errors };
  const rule = (node) => parser.ruleNames[node.ruleIndex];
  const name = (node) => text.slice(node.start.startIndex, node.stop.stopIndex + 1).toLowerCase();
  // The outermost nodes of a rule below node, outside any query nested in it.
  const find = (node, wanted, nested) =>
    (node.children ?? []).flatMap((child) => (rule(child) === wanted ? [child] : rule(child) === "query_block" && !nested ? [] : find(child, wanted, nested)));

  const tables = [];
  const columns = [];
  const named = new Set();
  const walk = (node, scope) => {
    if (rule(node) === "query_name" || rule(node) === "column_alias") named.add(name(node.children.at(-1)));
    if (rule(node) === "query_block") {
      const sources = find(node, "table_ref_aux").map((ref) => {
        const table = find(ref, "tableview_name").map(name)[0];
        return { table: named.has(table) ? undefined : table, alias: find(ref, "table_alias").map(name)[0] ?? table };
      });
      tables.push(...sources.map((source) => source.table).filter(Boolean));
      scope = [...sources, ...scope];
    }
    if (scope.length > 0 && ["general_element", "variable_name", "column_name", "table_element"].includes(rule(node)) && /^[a-z][\w$.]*$/.test(name(node))) {
      const [column, alias] = name(node).split(".").reverse();
      const sources = alias ? scope.filter((source) => source.alias === alias).slice(0, 1) : scope;
      columns.push({ name: column, sources });
      return;
    }
    node.children?.forEach((child) => walk(child, scope));
  };
  walk(tree, []);
  return {
    errors,
    tables,
    // What comes from a subquery was either named there or is a column of some table in the statement.
    columns: columns
      .filter((column) => !(named.has(column.name) && column.sources.some((source) => !source.table)))
      .map((column) => ({ name: column.name, tables: column.sources.flatMap((source) => source.table ?? tables) })),
  };
}

console.log(JSON.stringify(JSON.parse(require("node:fs").readFileSync(0, "utf8")).map((text) => check(text, PredictionMode.SLL))));
