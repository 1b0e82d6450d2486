// One reply, shown twice: as tables, and as the text that a model gets.

import { parseBlock, spreadsheetCSV } from "./csv.js";
import { button, code, copyButton, count, failure, h, href, table } from "./dom.js";

/** @typedef {import("./csv.js").Result} Result @typedef {import("./csv.js").Cell} Cell */

/** @param {import("./client.js").Reply} reply @param {boolean} json is whether it was asked for in that format. */
export function showReply({ blocks, isError, ecid, millis }, json) {
  const answers = isError ? blocks.slice(0, -1) : blocks;
  const bytes = new Blob(blocks).size;
  return [h("div", { className: "reply" },
    h("div", { className: "stack" }, ...(json ? answers.flatMap(parseJSON) : answers.map(parseBlock)).map(result), isError && failure(blocks.at(-1))),
    h("section", { className: "card exact" },
      h("header", {}, h("h2", {}, "What the model gets"),
        h("small", { role: "status" }, `${count(bytes, "byte")}, about ${count(Math.ceil(bytes / 4), "token")}`), copyButton(blocks.join("\n"))),
      ...blocks.map(code),
      h("footer", {}, h("small", {}, `${Math.round(millis)} ms · ECID `, h("a", { href: href("activity", { ecid }) }, ecid)))))];
}

/** @param {string} block @returns {Result[]} */
function parseJSON(block) {
  /** @type {{results: {columns?: {name: string}[], rows?: unknown[][], message?: string}[], notices?: string[]}} */
  const { results, notices } = JSON.parse(block);
  return [...results, ...(notices ? [{ message: notices.join("\n") }] : [])].map(({ columns = [], rows = [], message = "" }) => ({
    columns: columns.map(({ name }) => name),
    rows: rows.map((row) => row.map((value) => (value === null ? null : String(value)))),
    message,
  }));
}

/** @param {Result} result */
function result({ columns, rows, message }) {
  if (!columns.length) return h("p", { className: "notice plain" }, message);
  const numeric = columns.map((_, i) => rows.every((row) => /^-?\d+(\.\d+)?$/.test(row[i] ?? "0")));
  /** @param {Cell} value @param {number} i */
  const cell = (value, i) =>
    h("td", { className: numeric[i] ? "number" : value && value.length > 48 ? "long" : "" },
      value === null ? h("span", { className: "null" }, "NULL") : value);
  const grid = table(columns.map((name) => name ?? ""), h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map(cell)))));
  grid.querySelectorAll("th").forEach((th, i) => th.classList.toggle("number", numeric[i] && rows.length > 0));
  return h("section", { className: "card" },
    h("header", {}, h("h2", {}, count(rows.length, "row")), button("Download CSV", () => download([columns, ...rows]))),
    grid, h("footer", {}, message));
}

/** @param {Cell[][]} records */
function download(records) {
  const url = URL.createObjectURL(new Blob([spreadsheetCSV(records)], { type: "text/csv" }));
  h("a", { href: url, download: "result.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
