// Activity: the journal, as a chart and a list.

import { chart } from "./chart.js";
import { badge, button, code, count, empty, failure, field, fill, form, h, heading, href, loader, options, table } from "./dom.js";

/**
 * @typedef {Record<"time" | "ecid" | "principal" | "issuer" | "client" | "model" | "tool" | "database" | "mode" |
 *   "outcome" | "code" | "sql", string> & {rows: number, duration_us: number, cut: boolean}} Call
 * @typedef {{everyone: boolean, calls: Call[], more: boolean, chart: import("./chart.js").Counts,
 *   damaged: number, unread?: string}} Page
 */

/** @type {Record<string, "good" | "bad" | "warn" | "plain">} */
const tones = {
  ok: "good", error: "bad", denied: "warn", refused: "warn", busy: "bad", timeout: "bad",
  cancelled: "plain", unrecorded: "bad", unfinished: "plain",
};
const titles = ["Time", "User", "Database", "Tool", "Outcome", "Rows", "Took", "SQL"];

/** @type {import("./app.js").View} */
export function activity({ client }) {
  const text = (/** @type {string} */ name) => h("input", { name, type: "search", placeholder: "any", spellcheck: false });
  const controls = {
    period: h("select", { name: "period", onchange: apply },
      ...options([["1h", "Last hour"], ["24h", "Last 24 hours"], ["7d", "Last 7 days"], ["30d", "Last 30 days"]])),
    user: text("user"),
    database: text("database"),
    tool: text("tool"),
    outcome: h("select", { name: "outcome", onchange: apply }, ...options([["", "any"], ...Object.keys(tones)])),
    ecid: text("ecid"),
  };
  const filters = () => Object.fromEntries(Object.entries(controls).map(([name, c]) => [name, c.value.trim()]).filter(([, v]) => v));
  const plot = chart();
  const results = h("div", { className: "stack" });
  const load = loader(results);

  function apply() {
    history.replaceState(null, "", href("activity", filters()));
    load(async (signal) => {
      const query = filters();
      /** @param {Record<string, string>} more @returns {Promise<Page>} */
      const read = (more) => client.get("activity?" + new URLSearchParams({ ...query, ...more }), signal);
      const page = await read({});
      plot.draw(page.chart);
      return [
        page.unread && h("p", { className: "notice warn" },
          `The journal is too large to read at once: calls before ${when(page.unread)} are left out. sqlgate audit list reads it all.`),
        page.damaged > 0 && h("p", { className: "notice warn" },
          `${count(page.damaged, "line")} of the journal could not be read. Run sqlgate audit verify.`),
        h("section", { className: "card" }, totals(page), plot.element),
        page.calls.length ? list(page, read) : empty("No calls", "Nothing in this period matches. Choose a longer one, or clear a filter."),
      ];
    });
  }

  return {
    element: h("div", { className: "stack" },
      heading("Activity", "Tool calls in this server’s journal, denials and errors too."),
      form({ className: "row filters" }, apply,
        field("Period", controls.period), field("User", controls.user), field("Database", controls.database),
        field("Tool", controls.tool), field("Outcome", controls.outcome), field("ECID", controls.ecid),
        h("button", { className: "primary" }, "Refresh")),
      results),
    show(params) {
      for (const [name, control] of Object.entries(controls)) control.value = params.get(name) ?? "";
      controls.period.value ||= "24h";
      apply();
    },
  };
}

/** @param {Page} page */
function totals({ chart, everyone }) {
  /** @param {string} noun @param {number[]} counts */
  function total(noun, counts) {
    const [number, label] = count(counts.reduce((a, b) => a + b), noun).split(" ");
    return h("div", { className: "total " + noun }, h("strong", {}, number), " " + label);
  }
  return h("div", { className: "totals" },
    total("call", chart.calls), total("error", chart.errors), total("denial", chart.denied),
    badge(everyone ? "Everyone’s calls" : "Your own calls"));
}

/** @param {Page} first @param {(more: Record<string, string>) => Promise<Page>} read */
function list(first, read) {
  const body = h("tbody");
  const foot = h("footer");
  const seen = new Set();
  /** @param {Page} page */
  function add({ calls, more }) {
    // A page begins at the instant that the one before ended, so the two overlap.
    for (const call of calls) if (!seen.has(call.ecid)) body.append(...rows(call));
    for (const call of calls) seen.add(call.ecid);
    const older = () => read({ until: calls[calls.length - 1].time }).then(add, (error) => fill(foot, failure(error)));
    fill(foot, more && button("Show older calls", older));
  }
  add(first);
  return h("section", { className: "card calls" }, table(titles, body), foot);
}

/** A call's row, and the hidden row of its details. @param {Call} call */
function rows(call) {
  const facts = { ECID: call.ecid, Started: call.time, Issuer: call.issuer, Client: call.client, Model: call.model, Mode: call.mode, "Error code": call.code };
  const details = h("tr", { className: "details", hidden: true },
    h("td", { colSpan: titles.length },
      h("dl", {}, ...Object.entries(facts).map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
      call.sql && code(call.sql),
      call.cut && h("small", {}, "This is the beginning. For the whole: sqlgate audit list --json --ecid ECID")));
  const ended = call.outcome !== "unfinished";
  const toggle = h("button", { type: "button", className: "disclose", ariaExpanded: "false" }, when(call.time));
  const row = h("tr", { onclick: () => (toggle.ariaExpanded = String(!details.toggleAttribute("hidden"))) },
    h("td", {}, toggle), h("td", {}, call.principal), h("td", {}, call.database), h("td", {}, call.tool),
    h("td", {}, badge(call.outcome, tones[call.outcome])),
    h("td", { className: "number" }, ended && call.rows.toLocaleString("en")),
    h("td", { className: "number" }, ended && `${(call.duration_us / 1000).toFixed(1)} ms`),
    h("td", { className: "sql" }, call.sql.slice(0, 200)));
  return [row, details];
}

/** @param {string} time */
const when = (time) =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
