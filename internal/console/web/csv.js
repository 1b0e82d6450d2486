// CSV as sqlgate writes it, and as a spreadsheet can safely open it.

/** @typedef {string | null} Cell */
/** @typedef {{columns: Cell[], rows: Cell[][], message: string}} Result A statement's. One without rows has no columns. */

/**
 * Reads one text block of a reply. Rows may come after a line such as "1 row
 * inserted." and before one such as "truncated: …". The server quotes a value
 * that looks like the latter, and ends every row with a newline.
 * @param {string} block @returns {Result}
 */
export function parseBlock(block) {
  const [, before = "", csv, after = ""] =
    block.match(/^(\d+ rows? \w+\.\n)?([^]*)\n(no rows selected|truncated: (?!\d+ more lines)[^\n]*)?$/) ?? [];
  const [columns, ...rows] = csv === undefined ? [] : parseCSV(csv);
  if (!columns || rows.some((row) => row.length !== columns.length)) return { columns: [], rows: [], message: block };
  return { columns, rows, message: before + after };
}

/** Reads records. An empty field is NULL; `""` is the empty string. @param {string} text @returns {Cell[][]} */
function parseCSV(text) {
  /** @type {Cell[][]} */
  const records = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r?\n|$)/gy)) {
    records[records.length - 1].push(quoted?.replaceAll('""', '"') ?? (bare || null));
    if (!end) break;
    if (end !== ",") records.push([]);
  }
  return records;
}

/**
 * Writes records for a spreadsheet. Text that one would run as a formula gets a
 * leading apostrophe, also after a semicolon, tab or line break, where a
 * spreadsheet set to another separator would begin a cell.
 * @param {Cell[][]} records
 */
export function spreadsheetCSV(records) {
  /** @param {Cell} cell */
  function write(cell) {
    if (cell === null || /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(cell)) return cell;
    const inert = cell.replace(/(^|[;\t\r\n])(?=[ "]*[-=+@－＝＋＠])/g, "$1'");
    return `"${inert.replaceAll('"', '""')}"`;
  }
  // Without the byte order mark, Excel does not read UTF-8.
  return "\ufeff" + records.map((record) => record.map(write).join(",") + "\r\n").join("");
}
