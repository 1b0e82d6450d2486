// Building blocks for every view. Text only ever enters the page as text nodes.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. A falsy child is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[K], "innerHTML" | "outerHTML">>} properties
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return /** @type {HTMLElementTagNameMap[K]} */ (element);
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** The address of a view. @param {string} view @param {Record<string, string>} params */
export const href = (view, params = {}) => "#" + new URLSearchParams({ view, ...params });

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export const field = (label, control, hint) =>
  h("label", { className: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/** @param {string} label @param {() => void} onclick */
export const button = (label, onclick) => h("button", { type: "button", onclick }, label);

/** @param {Partial<HTMLFormElement>} properties @param {() => void} submit @param {Child[]} children */
export function form(properties, submit, ...children) {
  const element = h("form", properties, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/** @param {(string | [value: string, label: string])[]} choices */
export const options = (choices) =>
  choices.map((choice) => (typeof choice === "string" ? new Option(choice, choice) : new Option(choice[1], choice[0])));

/** @param {string} text @param {"good" | "bad" | "warn" | "plain"} tone */
export const badge = (text, tone = "plain") => h("span", { className: "badge " + tone }, text);

/** @param {string} title @param {string} text */
export const heading = (title, text) => h("header", { className: "heading" }, h("h1", {}, title), h("p", {}, text));

/** @param {string} title @param {string} text */
export const empty = (title, text) => h("div", { className: "empty" }, h("strong", {}, title), h("p", {}, text));

/** @param {unknown} error */
export const failure = (error) =>
  h("p", { className: "notice bad", role: "alert" }, error instanceof Error ? error.message : String(error));

/** Text that may scroll, and so takes the keyboard's focus. @param {string} text */
export const code = (text) => h("pre", { tabIndex: 0 }, text);

/** @param {string[]} titles @param {HTMLElement} body */
export const table = (titles, body) =>
  h("div", { className: "scroll", tabIndex: 0 },
    h("table", {}, h("thead", {}, h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title)))), body));

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} text */
export function copyButton(text) {
  const element = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      element.textContent = "Copied";
    } catch {
      element.textContent = "Select the text to copy it";
    }
    setTimeout(() => (element.textContent = "Copy"), 2000);
  });
  return element;
}

/**
 * Returns a function that fills an element with the result of some work, or with
 * its failure. Newer work cancels older, so a slow answer never replaces a later one.
 * @param {HTMLElement} element
 */
export function loader(element) {
  let latest = new AbortController();
  /** @param {(signal: AbortSignal) => Promise<Child[]>} work */
  return async (work) => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    element.ariaBusy = "true";
    const children = await work(signal).catch((error) => [failure(error)]);
    if (signal.aborted) return;
    element.ariaBusy = null;
    fill(element, ...children);
  };
}
