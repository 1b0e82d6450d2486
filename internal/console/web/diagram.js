// A table between its neighbours by foreign key. The browser's grid lays the boxes
// out, and lines are drawn where they landed. A hub's neighbours come a page at a time.

import { button, count, fill, h } from "./dom.js";

/** @typedef {import("./ddl.js").Table} Table @typedef {import("./ddl.js").Neighbour} Neighbour */

const pageSize = 10;
const svgNS = "http://www.w3.org/2000/svg";

/** @param {Table} table @param {(name: string) => string} link gives the address of a table's own diagram. */
export function diagram(table, link) {
  const lines = document.createElementNS(svgNS, "svg");
  lines.ariaHidden = "true";
  const title = h("h3", {}, table.name);
  const rows = new Map(table.columns.map(({ name, type, key }) => [name,
    h("li", { className: key, title: `${name} ${type}` }, h("span", {}, name), key && h("b", {}, key), h("small", {}, type))]));
  const centre = h("div", { className: "centre" }, title, h("ul", {}, ...rows.values()));
  const children = side(table.unlisted ? "Referenced by at least" : "Referenced by", table.referencedBy, link, draw);
  const parents = side("References", table.references, link, draw);
  const element = h("div", { className: "diagram" }, lines, children.element, centre, parents.element);

  function draw() {
    const origin = element.getBoundingClientRect();
    /** @param {Element} box @param {"left" | "right"} edge */
    const at = (box, edge) => {
      const rect = box.getBoundingClientRect();
      return [rect[edge] - origin.left, rect.top + rect.height / 2 - origin.top];
    };
    /** An arrow that lights up with its neighbour. @param {HTMLElement} node @param {number[]} from @param {number[]} to */
    function arrow(node, [x1, y1], [x2, y2]) {
      const path = document.createElementNS(svgNS, "path");
      const bend = (x1 + x2) / 2;
      path.setAttribute("d", `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2 - 8} ${y2}H${x2}m-6 -4l6 4l-6 4`);
      for (const event of ["mouseenter", "mouseleave", "focus", "blur"]) {
        node.addEventListener(event, () => path.classList.toggle("lit", node.matches(":hover, :focus")));
      }
      return path;
    }
    fill(lines,
      ...children.shown().map(({ node }) => arrow(node, at(node, "right"), at(title, "left"))),
      ...parents.shown().flatMap(({ node, neighbour }) =>
        neighbour.columns.map((column) => arrow(node, at(rows.get(column) ?? title, "right"), at(node, "left")))));
  }
  new ResizeObserver(draw).observe(element);
  return element;
}

/** @param {string} title @param {Neighbour[]} all @param {(name: string) => string} link @param {() => void} changed */
function side(title, all, link, changed) {
  const list = h("div", { className: "nodes" });
  const filter = h("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter the tables under ${title}`, oninput: () => turn(0) });
  const place = h("small", { role: "status" });
  const back = Object.assign(button("‹", () => turn(first - pageSize)), { ariaLabel: "Previous tables" });
  const next = Object.assign(button("›", () => turn(first + pageSize)), { ariaLabel: "Next tables" });
  let first = 0;
  /** @type {{neighbour: Neighbour, node: HTMLElement}[]} */
  let shown = [];

  /** @param {number} to */
  function turn(to) {
    const matching = all.filter(({ name }) => name.toLowerCase().includes(filter.value.trim().toLowerCase()));
    first = to;
    shown = matching.slice(first, first + pageSize).map((neighbour) => ({
      neighbour,
      node: h("a", { className: "node", href: link(neighbour.name), title: neighbour.name },
        h("span", {}, neighbour.name), neighbour.columns.length > 0 && h("small", {}, neighbour.columns.join(", "))),
    }));
    fill(list, ...shown.map(({ node }) => node));
    place.textContent = shown.length ? `${first + 1}–${first + shown.length} of ${matching.length}` : "No match";
    back.disabled = first === 0;
    next.disabled = first + pageSize >= matching.length;
    if (list.isConnected) changed();
  }
  turn(0);
  return {
    shown: () => shown,
    element: h("section", { className: "side", ariaLabel: title },
      h("h3", {}, `${title} ${all.length ? count(all.length, "table") : "no table"}`),
      all.length > pageSize && h("div", { className: "pager" }, filter, back, place, next),
      list),
  };
}
