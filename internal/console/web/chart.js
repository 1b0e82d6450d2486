// The chart of calls over time.

import { h } from "./dom.js";

/** @typedef {{start: number, step: number, calls: number[], errors: number[], denied: number[]}} Counts */

const height = 200;

/** Returns an element, and a function that draws counts in it. */
export function chart() {
  const element = h("div", { className: "chart", role: "img", ariaLabel: "Calls, errors and denials over time" });
  /** @param {string} name */
  const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);
  const bars = uPlot.paths.bars?.({ size: [0.75, 28], align: 0 });
  const line = { stroke: colour("--line"), width: 1 };
  const axis = { stroke: colour("--muted"), font: "12px system-ui, sans-serif", ticks: { show: false } };

  // The bars are drawn over one another, tallest first, so each holds the sum of
  // those after it. The legend shows the counts themselves.
  /** @type {number[][]} */
  let own = [];
  /** @param {string} label @param {string} name @returns {uPlot.Series} */
  const series = (label, name) => ({
    label, fill: colour(name), stroke: colour(name), width: 0, paths: bars, points: { show: false },
    value: (_plot, _value, s, i) => (i === null ? "–" : own[s - 1][i].toLocaleString("en")),
  });
  const plot = new uPlot({
    width: 0,
    height,
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { range: (_plot, min, max) => [min - (max - min) / 80, max + (max - min) / 80] },
      y: { range: (_plot, _min, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      { ...axis, grid: { show: false } },
      { ...axis, grid: line, size: 64, incrs: [1, 10, 1e2, 1e3, 1e4, 1e5, 1e6].flatMap((n) => [n, 2 * n, 5 * n]) },
    ],
    series: [{ value: (_plot, t) => (t ? new Date(t * 1000).toLocaleString() : "–") },
      series("Calls", "--series"), series("Errors", "--bad"), series("Denials", "--series-warn")],
  }, [[], [], [], []], element);

  new ResizeObserver(() => element.clientWidth && plot.setSize({ width: element.clientWidth, height })).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());

  /** @param {Counts} counts */
  function draw({ start, step, calls, errors, denied }) {
    own = [calls, errors, denied];
    plot.setData([calls.map((_, i) => start + i * step), calls, errors.map((n, i) => n + denied[i]), denied]);
  }
  return { element, draw };
}
