// One database's tables, read through schema_information.

import { parseBlock } from "./csv.js";
import { nameParts, parseTables } from "./ddl.js";

/**
 * @typedef {{name: string, label: string, hint: string}} Item A table in a list. Its name is for objects_list.
 */

/** @param {string} name */
const quote = (name) => `"${name.replaceAll('"', '""')}"`;

/** Reports whether two names, either of which may lack its schema, agree. @param {string} a @param {string} b */
export function sameName(a, b) {
  const other = nameParts(b).reverse();
  return nameParts(a).reverse().every((part, i) => part === (other[i] ?? part));
}

export class Catalog {
  #client;

  /** @param {import("./client.js").Client} client @param {string} database */
  constructor(client, database) {
    this.#client = client;
    this.database = database;
    this.listing = this.#list();
  }

  /** @param {object} args @param {AbortSignal} [signal] */
  #ask(args, signal) {
    return this.#client.text("schema_information", { database: this.database, model: "console", ...args }, signal);
  }

  /** @returns {Promise<{items: Item[], partial: boolean}>} */
  async #list() {
    const text = await this.#ask({});
    const csv = text.slice(text.indexOf("\nOWNER,") + 1).replace(/\n-- .*/g, "");
    const rows = parseBlock(csv + "\n").rows.map((row) => row.map((cell) => cell ?? "")).filter(([, kind]) => /(TABLE|VIEW)$/.test(kind));
    const several = rows.some(([owner]) => owner !== rows[0][0]);
    return {
      items: rows.map(([owner, kind, name]) => ({
        name: quote(owner) + "." + quote(name), label: several ? owner + "." + name : name, hint: kind === "TABLE" ? "" : kind.toLowerCase(),
      })),
      partial: text.includes("\n-- truncated:"),
    };
  }

  /** The tables that best match some words, and those that join them. @param {string} words @param {AbortSignal} signal @returns {Promise<Item[]>} */
  async search(words, signal) {
    return parseTables(await this.#ask({ search: words }, signal)).map(({ name }) => ({ name, label: nameParts(name).join("."), hint: "" }));
  }

  /** A table with its neighbours, if there is one, and the server's text. @param {string} name @param {AbortSignal} signal */
  async describe(name, signal) {
    const text = await this.#ask({ level: "DETAILED", objects_list: name }, signal);
    const tables = parseTables(text);
    const table = tables.find((t) => t.name === name) ?? tables.find((t) => sameName(t.name, name)) ?? tables.at(0);
    table?.referencedBy.sort((a, b) => a.name.localeCompare(b.name));
    return { table, text };
  }
}
