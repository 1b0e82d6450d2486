// Databases: what the token may use, and whether each answers.

import { parseBlock } from "./csv.js";
import { badge, button, empty, failure, fill, h, heading, href, loader } from "./dom.js";

/** @typedef {{name: string, description: string, engine: string, writes: string}} Database */

/** @type {Record<string, string>} */
const writing = { none: "read-only", tools: "only custom tools write", all: "writable" };
// Browsers open six connections to a server. This leaves some for other views.
const checksAtOnce = 3;

/** @param {import("./client.js").Client} client @returns {Promise<Database[]>} */
export async function listDatabases(client) {
  const { rows } = parseBlock(await client.text("database_list", { show_details: true, model: "console" }));
  return rows.map((row) => {
    const [name, description, engine, writes] = row.map((cell) => cell ?? "");
    return { name, description, engine, writes };
  });
}

/** @type {import("./app.js").View} */
export function databases({ client, tools, databases, renew }) {
  const offered = (/** @type {string} */ tool) => tools.some(({ name }) => name === tool);
  const body = h("div");
  const load = loader(body);

  /** Makes the smallest call that the database offers. It throws if that fails. @param {Database} database */
  async function check({ name, engine }) {
    const calls = { sql_run: { sql: engine === "oracle" ? "SELECT 1 FROM dual" : "SELECT 1" }, schema_information: { filter: "-" } };
    for (const [tool, args] of Object.entries(calls)) {
      if (!offered(tool)) continue;
      const { blocks, isError } = await client.call(tool, { database: name, model: "console", ...args });
      if (!isError) return badge("reachable", "good");
      if (!blocks[0].startsWith("Access denied")) throw new Error(blocks.join("\n"));
    }
    return badge("not checked: custom tools only");
  }

  /** @param {Database} database */
  function tile(database) {
    const { name, description, engine, writes } = database;
    const state = h("span", { role: "status" }, badge("checking…"));
    const facts = h("div", { className: "stack" },
      h("div", { className: "row" }, badge(engine), badge(writing[writes], writes === "all" ? "warn" : "plain")),
      description ? h("p", {}, description) : h("small", {}, "No description."));
    const link = (/** @type {string} */ view, /** @type {string} */ label) => h("a", { className: "button", href: href(view, { database: name }) }, label);
    return {
      element: h("section", { className: "card tile" },
        h("header", {}, h("h2", {}, name), state), facts,
        h("footer", {}, offered("schema_information") && link("schema", "Schema"), offered("sql_run") && link("try", "Run SQL"), link("activity", "Activity"))),
      check: () => check(database).then((result) => fill(state, result), (error) => {
        fill(state, badge("unreachable", "bad"));
        facts.append(failure(error));
      }),
    };
  }

  /** @param {AbortSignal} signal */
  async function tiles(signal) {
    if (!databases.length) {
      return [empty("No databases", "This token is valid, but has no database’s scope or role. An administrator can see why with: sqlgate access")];
    }
    const all = databases.map(tile);
    const queue = all.values();
    for (let i = 0; i < checksAtOnce; i++) {
      (async () => {
        for (const { check } of queue) if (!signal.aborted) await check();
      })();
    }
    return [h("div", { className: "tiles" }, ...all.map(({ element }) => element))];
  }

  const refresh = () => load(async (signal) => ((await renew()) ? [] : tiles(signal)));
  load(tiles);
  return {
    element: h("div", { className: "stack" },
      h("div", { className: "row spread" }, heading("Databases", "What this token may use."), button("Refresh", refresh)), body),
  };
}
