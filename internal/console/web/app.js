// Signing in, and moving between views. The address holds the view, never the token.

import { activity } from "./activity.js";
import { Client } from "./client.js";
import { connect } from "./connect.js";
import { databases, listDatabases } from "./databases.js";
import { button, failure, field, fill, form, h, href } from "./dom.js";
import { schema } from "./schema.js";
import { tryOut } from "./try.js";

/**
 * @typedef {{tools: import("./client.js").Tool[], databases: import("./databases.js").Database[]}} Offer What a token may use.
 * @typedef {Offer & {client: Client, renew: () => Promise<boolean>}} Session If the offer has changed, renew starts afresh and says so.
 * @typedef {(session: Session) => {element: HTMLElement, show?: (params: URLSearchParams) => void}} View
 */

/** @type {Record<string, View>} */
const views = { Databases: databases, Schema: schema, Try: tryOut, Activity: activity, Connect: connect };

const brand = () =>
  h("span", { className: "brand" }, h("img", { src: new URL("icon.svg", import.meta.url).href, alt: "", width: 26, height: 26 }), "sqlgate");

/** Shows the view in the address. It does nothing while nobody is signed in. @type {(params: URLSearchParams) => void} */
let route = () => {};

/** @param {unknown} [error] why the last token will not do */
function signOut(error) {
  route = () => {};
  document.title = "Sign in · sqlgate";
  // Not a password field, which browsers offer to store.
  const token = h("input", { id: "token", required: true, autocomplete: "off", spellcheck: false, placeholder: "eyJ…" });
  fill(document.body, h("main", { className: "sign-in" },
    form({ className: "card padded stack" }, () => signIn(token.value),
      h("h1", {}, brand()),
      h("p", {}, "Paste an access token. The console can do what that token can, and nothing more."),
      field("Token", token, "It stays in this page’s memory: reloading signs you out."),
      Boolean(error) && failure(error),
      h("button", { className: "primary" }, "Sign in"),
      h("small", {}, "Get one from your identity provider, or from ", h("code", {}, "sqlgate token --sub NAME"), "."))));
  token.focus();
}

/** @param {string} pasted */
async function signIn(pasted) {
  const token = pasted.replace(/^.*\bBearer\s/is, "").replace(/[\s"']/g, "");
  if (!/^[\w.~+/=-]+$/.test(token)) return signOut("That is not a token. Paste the whole of it, and nothing else.");
  const client = new Client(token, signOut);
  try {
    start(client, await readOffer(client), subject(token));
  } catch (error) {
    signOut(error);
  }
}

/** @param {Client} client @returns {Promise<Offer>} */
const readOffer = async (client) => ({ tools: await client.tools(), databases: await listDatabases(client) });

/** A name for the holder of a token that the server has accepted. @param {string} token */
function subject(token) {
  const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
  const claims = JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (c) => c.charCodeAt(0))));
  return String(claims.preferred_username ?? claims.sub ?? "");
}

/** @param {Client} client @param {Offer} offer @param {string} user */
function start(client, offer, user) {
  async function renew() {
    const latest = await readOffer(client);
    const changed = JSON.stringify(latest) !== JSON.stringify(offer);
    if (changed) start(client, latest, user);
    return changed;
  }
  const main = h("main");
  // A view is made on its first visit and then kept, with whatever was typed in it.
  const tabs = Object.entries(views).map(([title, make]) => ({
    title, make, link: h("a", { href: href(title.toLowerCase()) }, title), view: /** @type {ReturnType<View>?} */ (null),
  }));
  fill(document.body,
    h("header", { className: "bar" }, brand(), h("nav", { ariaLabel: "Views" }, ...tabs.map((tab) => tab.link)),
      h("span", { className: "user" }, h("bdi", {}, user), button("Sign out", () => location.reload()))),
    main);
  route = (params) => {
    const tab = tabs.find(({ title }) => title.toLowerCase() === params.get("view")) ?? tabs[0];
    tab.view ??= tab.make({ ...offer, client, renew });
    for (const other of tabs) other.link.ariaCurrent = other === tab ? "page" : null;
    if (!tab.view.element.isConnected) fill(main, tab.view.element);
    document.title = tab.title + " · sqlgate";
    tab.view.show?.(params);
  };
  navigate();
}

function navigate() {
  const params = new URLSearchParams(location.hash.slice(1));
  const token = params.get("token");
  if (token === null) return route(params);
  params.delete("token");
  history.replaceState(null, "", params.size ? "#" + params : location.pathname);
  signIn(token);
}

addEventListener("hashchange", navigate);
signOut();
navigate();
