
// Finds calls, functions and files by name. The timeline and the flame graph dim all else.

/** @param {Entry} row */
const rowMatchesSearch = (row) => matchesSearch(row.to ? barLabel(row) : `${row.label} ${row.function ?? ""}`);

function showResults() {
  if (input("search").value !== state.search) input("search").value = state.search;
  const most = 12;
  const found = !state.search ? [] : [
    ...data.rows.rows.filter((row) => !row.to && rowMatchesSearch(row)).map((row) => ({ label: row.label, time: row.time_s, subject: `row:${row.id}` })),
    ...data.tables.functions.rows.map((hot, index) => ({ label: hot.name, time: hot.time_s, subject: `functions:${index}` })).filter(({ label }) => matchesSearch(label)),
    ...data.sources.filter(({ path, lines }) => lines.length > 0 && matchesSearch(path.split("/").pop() ?? "")).map(({ path, lines }) => {
      const [hottest] = [...lines].sort((a, b) => b[1] + b[3] - a[1] - a[3]);
      return { label: path, time: sum(lines.map((line) => line[1] + line[3])), subject: `line:${hottest[0]}:${path}` };
    }),
  ].sort((a, b) => b.time - a.time);
  byId("results").replaceChildren(
    ...found.slice(0, most).map(({ label, time, subject }) => button("", () => showSubject(subject), element("span", "", label), element("span", "muted", put.duration(time)))),
    element("div", "muted", found.length === 0 ? "Nothing has that name." : found.length > most ? `and ${put.count(found.length - most)} more` : ""));
}

function startSearch() {
  const [field, results] = [input("search"), byId("results")];
  const box = /** @type {HTMLElement} */ (field.parentElement);
  addView(["search"], showResults);
  field.oninput = field.onfocus = () => {
    results.hidden = field.value === "";
    update({ search: field.value });
  };
  // Some browsers do not focus a clicked button, and the list would close before the click.
  results.onmousedown = (event) => event.preventDefault();
  box.addEventListener("focusout", (event) => { results.hidden ||= !box.contains(/** @type {Node} */ (event.relatedTarget)); });
  box.onkeydown = (event) => {
    const stops = [field, ...results.querySelectorAll("button")];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    onKey(event, { ArrowDown: () => stops[at + 1]?.focus(), ArrowUp: () => stops[at - 1]?.focus(), Enter: () => stops[Math.max(at, 1)]?.click() });
  };
  addEventListener("keydown", (event) => {
    if (!(event.target instanceof HTMLInputElement)) onKey(event, { "/": () => field.focus() });
  });
}
