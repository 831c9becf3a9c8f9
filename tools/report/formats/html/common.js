"use strict";

/** @typedef {Record<string, any>} Entry An entry of a list in the JSON report. */
/** @typedef {{size: number, rows: Entry[]}} Listing */
/** @typedef {{location: number, name: string, intervals: number[], waits: number[], slices: number[],
 *            counters: number[][]}} PackedLane */
/**
 * @typedef {object} PageData
 * @property {Entry} head
 * @property {Record<string, Listing>} tables
 * @property {{side: number, ranks_per_cell: number, count: number[], bytes: number[]}} matrix
 * @property {{start: number, step: number, lanes: PackedLane[], path: number[], messages: number[],
 *             counters: (string|null)[], names: {rows: string[]}, activities: number[],
 *             awaited: string[], idle_wait: number}} timeline
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

const colours = { computation: "#4f9d69", mpi: "#4a7fc9", openmp: "#9a6fc4", idle: "#d9dee5", tracer: "#6b7480", waiting: "#e0584b" };

/**
 * Strings become text nodes, so nothing from a trace is ever parsed as markup.
 * @param {string} tag @param {string} className @param {...(Node|string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number|null} value @param {number} base @param {string[]} units */
function scaled(value, base, units) {
  if (value === null) return "n/a";
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= base;
  return (unit === 0 && Number.isInteger(value) ? value : value.toPrecision(3)) + units[unit];
}

/** @type {Record<string, (value: any) => string>} */
const put = {
  duration: (seconds) => seconds === 0 ? "0" : scaled(seconds && Math.round(seconds * 1e9), 1000, [" ns", " \u00b5s", " ms", " s"]),
  nanoseconds: (count) => put.duration(count && count / 1e9),
  bytes: (count) => scaled(count, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]),
  number: (value) => scaled(value, 1000, ["", "k", "M", "G", "T", "P"]),
  count: (value) => value.toLocaleString("en"),
  percent: (share) => share === null ? "n/a" : (100 * share).toFixed(1) + "%",
  text: (text) => text ?? "",
};

/** @param {string|null} name */
const counterFormat = (name) => data.tables.counters.rows.find((counter) => counter.name === name)?.display.is_time ? put.nanoseconds : put.number;

/** @param {MouseEvent} event @param {string} text Empty to hide it. */
function tooltip(event, text) {
  const box = byId("tooltip");
  box.hidden = text === "";
  box.textContent = text;
  box.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - box.offsetWidth - 24)) + "px";
  box.style.top = Math.min(event.clientY + 16, innerHeight - box.offsetHeight - 4) + "px";
}

/**
 * Sizes and clears a canvas, for drawing in CSS pixels.
 * @param {string} id @param {number} width @param {number} height
 */
function freshCanvas(id, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  Object.assign(canvas.style, { width: width + "px", height: height + "px" });
  canvas.onmouseleave = (event) => tooltip(event, "");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/** @param {string} label @param {number} share @param {string} colour @param {string} value */
function meter(label, share, colour, value) {
  const bar = element("div", "");
  Object.assign(bar.style, { width: Math.min(100, 100 * share) + "%", background: colour });
  return element("div", "meter", element("span", "", label), element("div", "track", bar), element("span", "", value));
}
