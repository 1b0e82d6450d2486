// Try: run SQL or a custom tool, as a model would.

import { listDatabases } from "./databases.js";
import { button, empty, field, fill, form, h, heading, loader, options } from "./dom.js";
import { showReply } from "./reply.js";
import { confirmWrite, mayWrite } from "./writes.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @type {import("./app.js").View} */
export function tryOut({ client, tools: all, databases }) {
  const tools = all.filter(({ name }) => name !== "database_list" && name !== "schema_information");
  const title = heading("Try", "Run SQL or a custom tool, and see exactly what a model would get. Each run is audited.");
  if (!tools.length || !databases.length) {
    return { element: h("div", { className: "stack" }, title, empty("Nothing to run", "This token may use neither sql_run nor a custom tool.")) };
  }
  const choice = h("select", { name: "tool", onchange: choose }, ...options(tools.map(({ name }) => name)));
  const settings = h("div", { className: "row" });
  const inputs = h("div", { className: "stack" });
  const run = h("button", { className: "primary" }, "Run");
  let running = new AbortController();
  const stop = Object.assign(button("Stop", () => running.abort()), { hidden: true });
  const results = h("div");

  /** Each tool's controls and last reply, so that switching tools loses nothing and shows no other tool's rows. */
  const forms = tools.map((tool) => {
    const reply = h("div", { className: "stack" }, empty("No result yet", "The table and the exact text of the reply will be shown here."));
    return { ...toolForm(tool, databases.map(({ name }) => name)), reply, load: loader(reply) };
  });

  function choose() {
    const { top, rest, reply } = forms[choice.selectedIndex];
    fill(settings, field("Tool", choice), ...top);
    fill(inputs, ...rest);
    fill(results, reply);
    if (settings.isConnected) choice.focus();
  }

  /**
   * Reports whether a call may change data. The server is asked anew, as its settings change live.
   * @param {import("./client.js").Tool} tool @param {Record<string, string | object>} args
   */
  async function risky(tool, { database, mode, sql }) {
    if (tool.name !== "sql_run") return !tool.annotations?.readOnlyHint;
    if (mode !== "run" || !mayWrite(String(sql))) return false;
    const current = await listDatabases(client).catch(() => []);
    return !current.some(({ name, writes }) => name === database && writes !== "all");
  }

  async function submit() {
    const tool = tools[choice.selectedIndex];
    const { read, load } = forms[choice.selectedIndex];
    const args = read();
    const writes = await risky(tool, args);
    const question = `Run ${args.sql ? "this" : tool.name}${args.database ? " on " + args.database : ""}?`;
    if (writes && !(await confirmWrite(question, String(args.sql ?? JSON.stringify(args.variables ?? {}, null, 2))))) return;

    const { signal } = (running = new AbortController());
    stop.hidden = false;
    await load(() => client.call(tool.name, args, signal).then((reply) => showReply(reply, args.format === "json"), (error) => {
      const why = signal.aborted ? "Stopped." : error.message;
      throw new Error(writes ? why + " Before you run it again, look in Activity for how the call ended." : why);
    }));
    stop.hidden = true;
  }

  /** A second press while a call is on its way does nothing. */
  async function submitOnce() {
    if (run.ariaDisabled) return;
    run.ariaDisabled = "true";
    await submit();
    run.ariaDisabled = null;
  }

  const editor = form({ className: "card padded stack" }, submitOnce, settings, inputs,
    h("div", { className: "row actions" }, run, stop, h("small", {}, "Ctrl or ⌘ + Enter")));
  editor.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    editor.requestSubmit();
  });
  choose();
  return {
    element: h("div", { className: "stack" }, title, editor, results),
    // A link may fill in the form. It never runs it.
    show(params) {
      const i = tools.findIndex(({ name }) => name === "sql_run");
      if (i < 0 || !params.has("database")) return;
      choice.selectedIndex = i;
      choose();
      for (const [name, control] of forms[i].controls) control.value = params.get(name) ?? control.value;
      forms[i].controls.get("sql")?.focus();
    },
  };
}

/** Makes a form from a tool's input schema. @param {import("./client.js").Tool} tool @param {string[]} databases */
function toolForm(tool, databases) {
  const { variables, ...properties } = tool.inputSchema.properties ?? {};
  /** @type {Map<string, Control>} */
  const controls = new Map();
  const top = [];
  for (const [name, schema] of Object.entries(properties)) {
    const choices = schema.enum ?? (name === "database" && databases);
    if (!choices) continue;
    const control = h("select", { name }, ...options(choices));
    controls.set(name, control);
    top.push(field(name[0].toUpperCase() + name.slice(1), control));
  }
  const rest = [];
  if (properties.sql) {
    const control = h("textarea", { name: "sql", rows: 6, required: true, spellcheck: false, placeholder: "SELECT …" });
    controls.set("sql", control);
    rest.push(field("SQL", control));
  } else if (tool.description) {
    rest.push(h("p", {}, tool.description));
  }
  // Numbers are typed and sent as text, which keeps every digit.
  const values = Object.entries(variables?.properties ?? {}).map(([name, schema]) => {
    const required = Boolean(variables.required?.includes(name));
    const placeholder = String(schema.default ?? (schema.format === "date" ? "YYYY-MM-DD" : schema.format ?? schema.type));
    const input = h("input", { name: "variables." + name, required, placeholder, autocomplete: "off", spellcheck: false });
    return { name, input, element: field(name + (required ? "" : " (optional)"), input, schema.description) };
  }).sort((a, b) => Number(b.input.required) - Number(a.input.required));
  if (values.length) rest.push(h("div", { className: "variables" }, ...values.map(({ element }) => element)));

  /** @returns {Record<string, string | object>} */
  const read = () => ({
    ...Object.fromEntries([...controls].map(([name, control]) => [name, control.value])),
    model: "console",
    ...(variables && { variables: Object.fromEntries(values.filter(({ input }) => input.value).map(({ name, input }) => [name, input.value])) }),
  });
  return { top, rest, controls, read };
}
