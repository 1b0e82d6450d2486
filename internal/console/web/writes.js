// Asking before a write.

import { code, h } from "./dom.js";

// Words that may stand before a bracket in a plain query. Any other may be a function that writes.
const harmless = new Set(`select from join on using where and or not in exists any all as by over filter having union
  intersect except when then else case between like values distinct count sum avg min max abs round floor ceil
  coalesce nullif nvl ifnull cast extract lower upper length substr substring trim concat date date_trunc strftime to_char
  now row_number rank dense_rank lag lead`.split(/\s+/));

/**
 * Reports whether SQL is anything but one plain query. This is a courtesy, since
 * the server decides what may run, so it reads no quotes or comments and errs towards yes.
 * @param {string} sql
 */
export function mayWrite(sql) {
  const text = sql.toLowerCase().replace(/^(\s*--.*\n)+/, "").trim().replace(/;$/, "");
  return !/^(select|with|values|show|desc|describe)\b/.test(text) ||
    /;|\/\*|--|#|["`\]]\s*\(|\b(insert|update|delete|merge|into|nextval|next\s+value|analyze|function|procedure)\b/.test(text) ||
    [...text.matchAll(/([\p{L}\p{N}_$.]+)(\s*\()?/gu)].some(([, word, bracket]) => bracket && !harmless.has(word));
}

/** Asks whether to go ahead. Cancel has the focus. @param {string} title @param {string} text @returns {Promise<boolean>} */
export function confirmWrite(title, text) {
  const dialog = h("dialog", { ariaLabel: title },
    h("div", { className: "stack" },
      h("h2", {}, title),
      h("p", {}, "This may change data. If it succeeds it is committed at once, and cannot be undone from here."),
      code(text),
      h("div", { className: "row" },
        h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
        h("button", { className: "primary", onclick: () => dialog.close("run") }, "Run and commit"))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "run");
    }));
}
