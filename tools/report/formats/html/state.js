
// All that the user has chosen. It is kept in the address, so a link restores the view, and Back undoes a step.
const initialState = {
  from: data.timeline.from, to: data.timeline.to,
  // The locations shown, and one more or -1.
  first: 0, end: Number(data.head.run.threads), pinned: -1,
  // The selected moment.
  thread: 0, time: -1,
  // The time range that has statistics.
  since: 0, until: 0,
  messages: true, path: false, stacks: true, counter: -1,
  // What was clicked, as in "findings:0", and which of its occurrences and places are shown.
  subject: "", occurrence: 0, place: 0,
  search: "", flame: -1, measure: "bytes",
  table: "", sort: "", rising: false, filter: "",
};
/** @typedef {typeof initialState} State */

{
  // MPI_Init can take longer than all the rest, so the view opens on what follows it.
  const { from_s, to_s } = data.head.efficiency;
  if (to_s > from_s) initialState.from = toTicks(from_s);
  if (to_s > from_s && data.head.run.complete) initialState.to = toTicks(to_s);
}

const state = { ...initialState };
/** @type {{keys: (keyof State)[], show: () => void, shown: string|null}[]} */
const views = [];
let isScheduled = false;
let addressTimer = 0;

/**
 * Has `show` called at first, and whenever one of these parts of the state changes.
 * @param {(keyof State)[]} keys @param {() => void} show
 */
function addView(keys, show) {
  views.push({ keys, show, shown: null });
}

function showViews() {
  isScheduled = false;
  for (const view of views) {
    const wanted = JSON.stringify(view.keys.map((key) => state[key]));
    if (view.shown !== wanted) view.show();
    view.shown = wanted;
  }
}

/**
 * For a change of theme, size or data.
 * @param {keyof State} [key] Only the views that depend on this.
 */
function refresh(key) {
  for (const view of views) if (!key || view.keys.includes(key)) view.shown = null;
  update({});
}

function address() {
  const changed = Object.entries(state).filter(([key, value]) => value !== initialState[/** @type {keyof State} */ (key)]);
  return "#" + new URLSearchParams(changed.map(([key, value]) => [key, String(value)]));
}

/** @param {Partial<State>} changes */
function update(changes) {
  Object.assign(state, changes);
  const { from, to } = data.timeline;
  const length = clamp(Math.round(state.to - state.from), Math.min(20, to - from), to - from);
  state.from = clamp(Math.round(state.from), from, to - length);
  state.to = state.from + length;
  [state.since, state.until] = [state.since, state.until].map((time) => state.until > state.since ? clamp(Math.round(time), from, to) : 0);
  const last = initialState.end - 1;
  state.first = clamp(state.first, 0, last);
  state.end = clamp(state.end, state.first + 1, last + 1);
  state.thread = clamp(state.thread, 0, last);
  if (state.pinned > last || (state.pinned >= state.first && state.pinned < state.end)) state.pinned = -1;
  if (!isScheduled) requestAnimationFrame(showViews);
  isScheduled = true;
  // Browsers refuse more than a few changes of the address a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 150);
}

/**
 * A change that Back undoes.
 * @param {Partial<State>} changes
 */
function navigate(changes) {
  history.replaceState(null, "", address());
  update(changes);
  history.pushState(null, "", address());
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  update(Object.fromEntries(Object.entries(initialState).map(([key, initial]) => {
    const text = given.get(key);
    if (text === null) return [key, initial];
    if (typeof initial === "number") return [key, /^-?\d{1,16}$/.test(text) ? Number(text) : initial];
    return [key, typeof initial === "boolean" ? text === "true" : text];
  })));
}

/** @param {string} text */
const matchesSearch = (text) => text.toLowerCase().includes(state.search.toLowerCase());
