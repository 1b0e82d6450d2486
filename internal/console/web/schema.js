// Schema: find a table, and see it among its neighbours.

import { Catalog, sameName } from "./catalog.js";
import { diagram } from "./diagram.js";
import { badge, code, count, empty, field, form, h, heading, href, loader, options } from "./dom.js";

/** @type {import("./app.js").View} */
export function schema({ client, tools, databases }) {
  const title = heading("Schema", "What a model can learn about each database.");
  const offered = (/** @type {string} */ tool) => tools.some(({ name }) => name === tool);
  if (!databases.length || !offered("schema_information")) {
    return { element: h("div", { className: "stack" }, title, empty("No schema to show", "This token may use schema_information on no database.")) };
  }
  const choice = h("select", { name: "database", onchange: () => (location.hash = href("schema", { database: choice.value })) },
    ...options(databases.map(({ name }) => name)));
  const words = h("input", { name: "search", type: "search", placeholder: "Name, or plain words", spellcheck: false, oninput: filter });
  const list = h("nav", { className: "objects", ariaLabel: "Tables and views" });
  const detail = h("div", { className: "stack", tabIndex: -1 });
  const loadList = loader(list);
  const loadDetail = loader(detail);
  /** @type {Catalog} */
  let catalog;
  let chosen = "";

  const link = (/** @type {string} */ table) => href("schema", { database: catalog.database, table });

  /** @param {import("./catalog.js").Item[]} items */
  const links = (items) => items.map(({ name, label, hint }) =>
    mark(h("a", { href: link(name), title: label, name }, h("span", {}, label), hint && h("small", {}, hint))));

  /** @param {HTMLAnchorElement} a */
  const mark = (a) => Object.assign(a, { ariaCurrent: chosen && sameName(a.name, chosen) ? "true" : null });

  function filter() {
    loadList(async () => {
      const { items, partial } = await catalog.listing;
      const matching = items.filter(({ label }) => label.toLowerCase().includes(words.value.trim().toLowerCase()));
      const summary = words.value ? `${matching.length} of ${count(items.length, "name")}` : `${items.length} tables and views`;
      return [h("small", {}, summary + (partial ? ". There are more, which a search finds." : "")), ...links(matching)];
    });
  }

  function search() {
    if (!words.value.trim()) return filter();
    loadList(async (signal) => {
      const items = await catalog.search(words.value, signal);
      return [h("small", {}, items.length ? "Best matches, with their joins" : "Nothing matches. Try other words."), ...links(items)];
    });
  }

  /** @param {AbortSignal} signal */
  async function describe(signal) {
    if (!chosen) return [empty("Choose a table", "It is shown between the tables that refer to it and those that it refers to.")];
    const { table, text } = await catalog.describe(chosen, signal);
    const query = table && href("try", { database: catalog.database, sql: "SELECT * FROM " + table.name });
    return [
      table && h("section", { className: "card" },
        h("header", {}, h("h2", {}, table.name), badge(table.kind.toLowerCase()), offered("sql_run") && h("a", { className: "button", href: query }, "Query")),
        diagram(table, link),
        h("footer", {}, table.unlisted > 0 && `${table.unlisted} more foreign keys refer to this table than a reply has room for.`)),
      h("section", { className: "card definition" }, h("header", {}, h("h2", {}, "What the model gets")), code(text)),
    ];
  }

  return {
    element: h("div", { className: "stack" }, title,
      h("div", { className: "schema" },
        h("aside", { className: "card" },
          form({ className: "stack", role: "search" }, search, field("Database", choice), field("Search", words, "Enter also searches columns and comments.")),
          list),
        detail)),
    show(params) {
      if (catalog && !params.has("database")) return; // back by the tab, to what was here
      choice.value = params.get("database") ?? "";
      choice.selectedIndex = Math.max(choice.selectedIndex, 0);
      chosen = params.get("table") ?? "";
      if (!chosen || catalog?.database !== choice.value) {
        catalog = new Catalog(client, choice.value);
        words.value = "";
        filter();
      }
      list.querySelectorAll("a").forEach(mark);
      // The link that was followed is about to go, and would take the keyboard's place with it.
      if (detail.contains(document.activeElement)) detail.focus({ preventScroll: true });
      loadDetail(describe);
    },
  };
}
