// Connect: settings to paste into each client.

import { code, copyButton, field, fill, h, heading, loader, options } from "./dom.js";

/**
 * @typedef {{title: string, where: string, text: string}} Settings
 * @typedef {{url: string, placeholder: string, token: Settings[], oauth?: Settings[]}} Page
 */

/** @type {import("./app.js").View} */
export function connect({ client }) {
  const body = h("div", { className: "stack" });
  loader(body)(async () => {
    /** @type {Page} */
    const page = await client.get("connect");
    const way = h("select", { onchange: show },
      ...options(page.oauth ? [["oauth", "Through the identity provider"]] : []), ...options([["token", "With my token"]]));
    const note = h("small");
    const cards = h("div", { className: "clients" });
    function show() {
      const oauth = way.value === "oauth" && page.oauth;
      note.textContent = oauth ? "The client opens a browser to sign you in." : `Copy puts your token in place of ${page.placeholder}. Keep it as you would a password.`;
      fill(cards, ...(oauth || page.token).map(({ title, where, text }) =>
        h("section", { className: "card" },
          h("header", {}, h("h2", {}, title), copyButton(client.withToken(text, page.placeholder))),
          code(text),
          h("footer", {}, h("small", {}, "Paste into " + where)))));
    }
    show();
    return [
      h("div", { className: "card padded row endpoint" },
        field("Endpoint", h("input", { value: page.url, readOnly: true })), field("Sign in", way), note),
      cards,
    ];
  });
  return { element: h("div", { className: "stack" }, heading("Connect", "Settings for each AI client."), body) };
}
