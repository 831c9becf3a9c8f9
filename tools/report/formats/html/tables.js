
const rowsAtFirst = 200;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * Tells apart entries that have the same label, by their functions or else by their files.
 * @param {Entry[]} rows @param {Column} column
 */
function distinctLabels(rows, [, value, format]) {
  let labels = rows.map((row) => format(value(row), row));
  for (const key of ["function", "file"]) {
    const details = rows.map((row) => [...new Set((row.to ? [row.from, row.to] : [row]).map((place) => place[key]).filter(Boolean))].join(" and "));
    /** @type {Map<string, Set<string>>} */
    const variants = new Map();
    labels.forEach((label, index) => variants.set(label, (variants.get(label) ?? new Set()).add(details[index])));
    labels = labels.map((label, index) => details[index] && (variants.get(label)?.size ?? 0) > 1 ? `${label}, in ${details[index]}` : label);
  }
  return new Map(rows.map((row, index) => [row, labels[index]]));
}

/** One list of the report. In a tree, sorting and filtering keep each node under its parent. */
class ReportTable {
  mostRows = rowsAtFirst;

  /** @param {string} key @param {Column[]} columns */
  constructor(key, columns) {
    this.key = key;
    this.listing = data.tables[key];
    const { rows } = this.listing;
    this.columns = columns.filter(([, value], index) => index === 0 || rows.some((row) => value(row) !== null));
    this.labels = distinctLabels(rows, columns[0]);
    this.children = "parent" in rows[0] ? childrenByParent(rows) : null;
    const total = sum(this.children?.get(null)?.map((root) => root.time_s) ?? []);
    this.opened = new Set(key === "top_down" ? rows.filter((row) => row.time_s > total / 10) : []);
  }

  /** @param {Entry} row */
  texts(row) { return this.columns.map(([, value, format], index) => index === 0 ? this.labels.get(row) ?? "" : format(value(row), row)); }

  /** @param {Entry[]} rows */
  sorted(rows) {
    const column = this.columns.find(([title]) => title === state.sort);
    if (!column) return rows;
    const [, value, format] = column;
    /** @type {(a: any, b: any) => number} */
    const compare = format === put.text ? collator.compare : (a, b) => a - b;
    return [...rows].sort((a, b) => (state.rising ? 1 : -1) * compare(value(a), value(b)));
  }

  visibleRows() {
    const wanted = state.filter.toLowerCase();
    const matches = (/** @type {Entry} */ row) => !wanted || this.texts(row).some((text) => text.toLowerCase().includes(wanted));
    const { children } = this;
    if (!children) return this.sorted(this.listing.rows.filter(matches));
    /** @param {number|null} parent @param {boolean} isInMatch @returns {Entry[]} */
    const below = (parent, isInMatch) => this.sorted(children.get(parent) ?? []).flatMap((row) => {
      if (isInMatch || matches(row)) return [row, ...this.opened.has(row) ? below(row.id, true) : []];
      const rest = below(row.id, false);
      return rest.length > 0 ? [row, ...rest] : [];
    });
    return below(null, false);
  }

  /** @param {Entry} row @returns {(() => void)|null} */
  action(row) {
    if (this.key === "threads" && hasTimeline) return () => goToTimeline({ ...lanesAround(this.listing.rows.indexOf(row)), time: -1 });
    return this.key in subjectMakers ? () => showSubject(`${this.key}:${this.listing.rows.indexOf(row)}`) : null;
  }

  /** @param {Entry} row @param {boolean} open */
  setOpen(row, open) {
    if (open) this.opened.add(row);
    else this.opened.delete(row);
    this.show(row);
  }

  /** @param {Entry} row */
  line(row) {
    const cells = this.texts(row).map((text, index) => element("td", this.columns[index][2] !== put.text ? "" : text.length > 40 ? "text long" : "text", text));
    const action = this.action(row);
    const line = element("tr", action ? "leads" : "", ...cells);
    line.tabIndex = -1;
    line.onclick = () => { if (getSelection()?.isCollapsed) action?.(); };
    /** @type {Record<string, () => unknown>} */
    const keys = { ArrowDown: () => moveFocusTo(line.nextElementSibling), ArrowUp: () => moveFocusTo(line.previousElementSibling), Enter: () => action?.() };
    line.onkeydown = (event) => onKey(event, keys);
    if (!this.children) return line;
    const [hasChildren, isOpen] = [this.children.has(row.id), this.opened.has(row)];
    const twisty = element("span", "twisty", !hasChildren ? "" : isOpen ? "\u25be" : "\u25b8");
    cells[0].prepend(twisty);
    cells[0].style.paddingLeft = 6 + 14 * row.depth + "px";
    line.setAttribute("aria-level", row.depth + 1);
    if (!hasChildren) return line;
    line.setAttribute("aria-expanded", String(isOpen));
    twisty.onclick = (event) => {
      event.stopPropagation();
      this.setOpen(row, !isOpen);
    };
    Object.assign(keys, { ArrowRight: () => this.setOpen(row, true), ArrowLeft: () => this.setOpen(row, false) });
    return line;
  }

  /** @param {Column} column */
  header([title, , format]) {
    const isSorted = title === state.sort;
    const header = element("th", format === put.text ? "text" : "", button("link", () => update({ sort: title, rising: isSorted ? !state.rising : format === put.text }), title));
    if (isSorted) header.setAttribute("aria-sort", state.rising ? "ascending" : "descending");
    return header;
  }

  /** @param {Entry} [focused] */
  show(focused) {
    const table = byId("table");
    const wasOnHeader = table.querySelector("thead")?.contains(document.activeElement);
    const rows = this.visibleRows();
    const lines = (this.children ? rows : rows.slice(0, this.mostRows)).map((row) => this.line(row));
    table.replaceChildren(element("thead", "", element("tr", "", ...this.columns.map((column) => this.header(column)))), element("tbody", "", ...lines));
    table.setAttribute("role", this.children ? "treegrid" : "grid");
    if (lines.length > 0) lines[0].tabIndex = 0;
    if (focused) moveFocusTo(lines[rows.indexOf(focused)]);
    else if (wasOnHeader) /** @type {HTMLElement|null} */ (table.querySelector("[aria-sort] button"))?.focus();

    const { size, rows: held } = this.listing;
    byId("table-note").replaceChildren(lines.length < rows.length ? `Showing ${put.count(lines.length)} of ${put.count(rows.length)} rows. ` : "",
      ...held.length < size ? [`This page holds ${put.count(held.length)} of ${put.count(size)}. For all, run `, command("report", `--format csv --table ${this.key}`)] : []);
    byId("more-rows").hidden = lines.length === rows.length;
    byId("more-rows").onclick = () => {
      this.mostRows *= 5;
      this.show(rows[lines.length]);
    };
  }
}

function startTables() {
  const kinds = tableKinds.filter(([key]) => data.tables[key]?.rows.length > 0);
  const tabs = kinds.map(([key, title]) => button("", () => update({ table: key, sort: "", rising: false }), title));
  /** @type {ReportTable[]} */
  const tables = [];
  byId("tabs").append(...tabs);
  byId("filter").oninput = () => update({ filter: input("filter").value });
  addView(["table", "sort", "rising", "filter"], () => {
    const index = Math.max(0, kinds.findIndex(([key]) => key === state.table));
    tabs.forEach((tab, other) => tab.setAttribute("aria-pressed", String(other === index)));
    if (input("filter").value !== state.filter) input("filter").value = state.filter;
    (tables[index] ??= new ReportTable(kinds[index][0], kinds[index][2])).show();
  });
}
