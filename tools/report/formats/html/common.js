"use strict";

/** @typedef {Record<string, any>} Entry An entry of a list in the JSON report. */
/** @typedef {{size: number, rows: Entry[]}} Listing The first `rows` of a list of that `size`. */
/** @typedef {[location: number, begin: number, end: number, awaited: number]} Occurrence */
/** @typedef {{text?: string, is_newer?: boolean, problem?: string}} SourceText */
/**
 * Times on the timeline are ticks since the start of the trace.
 * @typedef {object} PageData
 * @property {boolean} is_served
 * @property {boolean} with_source
 * @property {string} directory
 * @property {Entry} head
 * @property {Record<string, Listing>} tables
 * @property {Listing} rows
 * @property {{side: number, ranks_per_cell: number, count: number[], bytes: number[], busiest: Record<string, Entry[]>}} matrix
 * @property {{path: string, lines: number[][], content?: SourceText}[]} sources
 * @property {{spans: number, ticks_per_second: number, from: number, to: number, locations: string, few_locations: number,
 *             locations_per_block: number, most_lanes: number, critical_path: string, colours: string[], waits: string[],
 *             counters: {name: string, column: number}[]}} timeline
 * @property {PackedPicture[]} pictures
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");
const rowsById = new Map(data.rows.rows.map((row) => [row.id, row]));

/** @type {Record<string, string>} */
const colourLabels = {
  computation: "Computation", mpi: "MPI", openmp: "OpenMP runtime", io: "File I/O", idle: "Idle", tracer: "Tracer", waiting: "Waiting for another",
};

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @param {number[]} values */
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
/** @param {string} name Of a variable in page.css. */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();

/**
 * Strings become text nodes, so nothing from a trace is ever parsed as markup.
 * @param {string} tag @param {string} className @param {...(Node|string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} className @param {() => void} action @param {...(Node|string)} children */
function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.onclick = (event) => {
    event.stopPropagation();
    action();
  };
  return made;
}

/** @param {number|null} value @param {number} base @param {string[]} units */
function scaled(value, base, units) {
  if (value === null || !Number.isFinite(value)) return "n/a";
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= base;
  return ((unit === 0 && Number.isInteger(value)) || Math.abs(value) >= 999.5 ? Math.round(value) : value.toPrecision(3)) + units[unit];
}

/** @type {Record<string, (value: any) => string>} */
const put = {
  duration: (seconds) => seconds === 0 ? "0" : scaled(seconds && Math.round(seconds * 1e9), 1000, [" ns", " \u00b5s", " ms", " s"]),
  nanoseconds: (count) => put.duration(count && count / 1e9),
  ticks: (count) => put.duration(count / data.timeline.ticks_per_second),
  bytes: (count) => scaled(count, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]),
  number: (value) => scaled(value, 1000, ["", "k", "M", "G", "T", "P"]),
  count: (value) => value?.toLocaleString("en") ?? "n/a",
  percent: (share) => Number.isFinite(share) ? (100 * share).toFixed(1) + "%" : "n/a",
  text: (text) => text ?? "",
};

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${put.count(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} time In seconds. */
const toTicks = (time) => Math.round(time * data.timeline.ticks_per_second);

/**
 * A moment in seconds, with the digits that it takes to tell it from one `distance` away.
 * @param {number} time @param {number} distance
 */
function moment(time, distance) {
  const rate = data.timeline.ticks_per_second;
  return (time / rate).toFixed(clamp(-Math.floor(Math.log10(distance / rate) + 1e-9), 0, 9));
}

/** @param {string} name @returns {(value: any) => string} */
function counterFormat(name) {
  const counter = data.tables.counters.rows.find((other) => other.name === name);
  if (counter?.display.is_time) return put.nanoseconds;
  if (/^(B|bytes?)$/i.test(counter?.unit)) return put.bytes;
  return (value) => put.number(value) + (value !== null && counter?.unit && counter.unit !== "#" ? " " + counter.unit : "");
}

/** @param {string} name */
const withoutParameters = (name) => name.replace(/(\w)\(.*\)( const)?$/, "$1");
/** @param {Entry} place */
const placeLabel = (place) => `${place.file.split("/").pop()}:${place.line}`;

/**
 * A command line for this run, which a shell reads as it is meant.
 * @param {string} verb @param {string} options
 */
function command(verb, options = "") {
  const directory = /^[\w./+:,@%-]+$/.test(data.directory) ? data.directory : `'${data.directory.replaceAll("'", "'\\''")}'`;
  return element("code", "", `rankscope ${verb} ${directory} ${options}`.trim());
}

/**
 * Asks `rankscope view`.
 * @param {string} what @param {Record<string, number>} parameters
 */
async function ask(what, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`${what}?${query}`).catch(() => null);
  if (!response) throw new Error("rankscope view no longer answers.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {MouseEvent} event @param {string} text Empty to hide it. */
function tooltip(event, text) {
  const box = byId("tooltip");
  box.hidden = text === "";
  box.textContent = text;
  box.style.left = "0";
  box.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - box.offsetWidth - 24)) + "px";
  const below = event.clientY + 18;
  box.style.top = (below + box.offsetHeight < innerHeight ? below : Math.max(0, event.clientY - 12 - box.offsetHeight)) + "px";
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

/**
 * The room that an element's parent has for it.
 * @param {string} id
 */
function widthFor(id) {
  const parent = /** @type {HTMLElement} */ (byId(id).parentElement);
  return Math.max(200, Math.floor(parent.clientWidth - 2 * parseFloat(getComputedStyle(parent).paddingLeft)));
}

/**
 * The least of 1, 2 or 5 times a power of ten that is at least `rough`.
 * @param {number} rough
 */
function roundStep(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
}

/** @param {string} label @param {number} share @param {string} colour A variable of page.css. @param {string} value */
function meter(label, share, colour, value) {
  const bar = element("div", "");
  Object.assign(bar.style, { width: Math.min(100, 100 * share) + "%", background: `var(--${colour})` });
  return element("div", "meter", element("span", "", label), element("div", "track", bar), element("span", "", value));
}

/**
 * Runs the action for a key, and then keeps the key from the browser.
 * @param {KeyboardEvent} event @param {Record<string, () => unknown>} actions
 */
function onKey(event, actions) {
  const action = actions[(event.shiftKey && event.key.startsWith("Arrow") ? "Shift" : "") + event.key];
  if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}

/**
 * Makes one item of a group its only stop for the Tab key. The arrows lead to the others.
 * @param {Element|null|undefined} item
 */
function moveFocusTo(item) {
  if (!(item instanceof HTMLElement)) return;
  for (const other of item.parentElement?.querySelectorAll("[tabindex='0']") ?? []) other.setAttribute("tabindex", "-1");
  item.tabIndex = 0;
  item.focus();
}
