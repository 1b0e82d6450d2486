// Reads the DETAILED text of schema_information, which has one line for each object.

/**
 * Names are kept as a query must spell them.
 * @typedef {{name: string, columns: string[]}} Neighbour The columns are those of the foreign keys.
 * @typedef {object} Table
 * @property {string} name
 * @property {string} kind
 * @property {{name: string, type: string, key: string}[]} columns
 * @property {Neighbour[]} references
 * @property {Neighbour[]} referencedBy
 * @property {number} unlisted How many foreign keys the "referenced by" line had no room for.
 */

const quoted = /(?:'[^']*')+|(?:"[^"]*")+|(?:`[^`]*`)+/g;
const afterType = / (?:NOT NULL|DEFAULT|GENERATED|PRIMARY KEY|UNIQUE|CHECK|REFERENCES|COMMENT|COLLATE|AUTO_?INCREMENT|IDENTITY|ON UPDATE)\b/;

/** Returns text of the same length, with whatever is quoted or in brackets blanked out. @param {string} text */
function mask(text) {
  let depth = 0;
  return text.replace(quoted, (part) => "_".repeat(part.length)).replace(/[^]/g, (c) => {
    if (c === ")") depth--;
    const kept = depth > 0 ? "_" : c;
    if (c === "(") depth++;
    return kept;
  });
}

/** Matches outside quotes and brackets, and returns each group's real text. @param {string} text @param {RegExp} pattern has the flag d. */
const match = (text, pattern) => pattern.exec(mask(text))?.indices?.slice(1).map((span) => (span ? text.slice(...span) : "")) ?? [];

/** @param {string} list */
const split = (list) => [...mask(list).matchAll(/[^,]+/g)].map((item) => list.slice(item.index, item.index + item[0].length).trim());

/** The parts of a name, without their quotes. @param {string} name */
export const nameParts = (name) =>
  [...name.matchAll(/"((?:[^"]|"")*)"|`((?:[^`]|``)*)`|[^.]+/g)]
    .map(([bare, double, back]) => double?.replaceAll('""', '"') ?? back?.replaceAll("``", "`") ?? bare);

/** @param {Neighbour[]} neighbours @param {string} name @param {string[]} columns */
function addNeighbour(neighbours, name, columns) {
  const known = neighbours.find((neighbour) => neighbour.name === name);
  if (known) known.columns = [...new Set([...known.columns, ...columns])];
  else neighbours.push({ name, columns });
}

/** Returns the tables and views in a reply. @param {string} text */
export function parseTables(text) {
  /** @type {Table[]} */
  const tables = [];
  for (const line of text.split("\n")) {
    const [kind, name, body] = match(line, /^((?:[A-Z]+ )*?(?:TABLE|VIEW)) (\S+)(?: \((_*)\))?/d);
    if (name) tables.push(parseTable(kind, name, body));
    const last = tables.at(-1);
    if (!last || !line.startsWith("-- referenced by: ")) continue;
    for (const item of split(line.slice("-- referenced by: ".length))) {
      const [child, columns] = match(item, /^(\S+)\((_*)\)$/d);
      if (child) addNeighbour(last.referencedBy, child, split(columns));
      else last.unlisted = Number(item.match(/\d+/));
    }
  }
  return tables;
}

/** @param {string} kind @param {string} name @param {string} body */
function parseTable(kind, name, body) {
  /** @type {Table} */
  const table = { name, kind, columns: [], references: [], referencedBy: [], unlisted: 0 };
  /** @type {string[]} */
  const primary = [];
  for (const item of split(body)) {
    const [constraint, list] = match(item, /^(PRIMARY KEY|FOREIGN KEY|UNIQUE|INDEX|CHECK|\.\.\.)(?: \((_*)\)| |$)/d);
    const masked = mask(item);
    const column = item.slice(0, masked.search(/ |$/));
    const columns = constraint ? split(list) : [column];
    const typeEnd = masked.search(afterType);
    if (!constraint) table.columns.push({ name: column, type: item.slice(column.length, typeEnd < 0 ? undefined : typeEnd).trim(), key: "" });
    if (masked.includes("PRIMARY KEY")) primary.push(...columns);
    for (const { indices } of masked.matchAll(/ REFERENCES ([^ (]+)/dg)) addNeighbour(table.references, item.slice(...(indices?.[1] ?? [])), columns);
  }
  const foreign = table.references.flatMap(({ columns }) => columns);
  for (const column of table.columns) {
    column.key = [primary.includes(column.name) && "PK", foreign.includes(column.name) && "FK"].filter(Boolean).join(" ");
  }
  return table;
}
