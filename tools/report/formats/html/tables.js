
/** @typedef {[title: string, value: (row: Entry) => any, format: (value: any, row: Entry) => string]} Column */

/** @param {string} title @param {string} key @returns {Column} */
const timeColumn = (title, key) => [title, (row) => row[key], put.duration];
/** @param {string} title @param {string} key @returns {Column} */
const labelColumn = (title, key) => [title, (row) => row.display[key], put.text];
/** @param {string} title @param {string} key @returns {Column} */
const totalColumn = (title, key) => [title, (row) => row[key], (value, row) => counterFormat(row.name)(value)];

/** @type {Column[]} */
const counterColumns = [
  ...data.tables.counters.rows.filter((counter) => counter.total !== null)
    .map(({ name }) => /** @type {Column} */ ([name, (row) => row.counters[name], counterFormat(name)])),
  ...data.tables.derived.rows.filter((metric) => metric.total !== null)
    .map(({ name }) => /** @type {Column} */ ([name, (row) => row.derived[name], put.number])),
];

/** @type {Column[]} */
const profileColumns = [
  timeColumn("Time", "time_s"), ["Calls", (row) => row.calls, put.count],
  timeColumn("Min", "min_s"), timeColumn("Mean", "mean_s"), timeColumn("Max", "max_s"),
  labelColumn("Slowest", "max_at"),
];

/** @type {Column} */
const bytesColumn = ["Bytes", (row) => row.bytes, put.bytes];
const criticalColumn = timeColumn("Critical path", "critical_path_s");

/** @param {string} title @returns {Column[]} */
const treeColumns = (title) => [[title, (row) => "\u00a0\u00a0".repeat(row.depth) + row.name, put.text], timeColumn("Time", "time_s"),
  timeColumn("Waiting", "waiting_s"), ["Calls", (row) => row.calls, put.count], ...counterColumns];

/** @type {[key: string, title: string, columns: Column[]][]} */
const tableKinds = [
  ["wait_states", "Waiting", [labelColumn("Where", "where"), labelColumn("Kind", "kind"),
    timeColumn("Time", "time_s"), ["Times", (row) => row.count, put.count], timeColumn("Wall time", "cost_s"),
    labelColumn("Caused by", "culprit"), ["In", (row) => row.cause?.name ?? "", put.text]]],
  ["critical_path", "Critical path", [labelColumn("Where", "where"), ["Activity", (row) => row.activity, put.text],
    timeColumn("Time", "time_s"), ["Share", (row) => row.share, put.percent]]],
  ["functions", "Hot functions", [["Function", (row) => row.name, put.text], timeColumn("CPU time", "time_s"),
    ["Share", (row) => row.share, put.percent], labelColumn("Hottest line", "line"),
    ["Mostly within", (row) => row.within[0].name, put.text]]],
  ["top_down", "Call tree", treeColumns("Function")],
  ["bottom_up", "Callers", treeColumns("Call, and its callers")],
  ["computation", "Computation", [["Between", (row) => row.name, put.text], ...profileColumns, criticalColumn, ...counterColumns]],
  ["call_sites", "Call sites", [["Where", (row) => row.label, put.text], ...profileColumns, timeColumn("Waiting", "waiting_s"), bytesColumn, ...counterColumns]],
  ["regions", "Regions", [["Region", (row) => row.name, put.text], ...profileColumns, bytesColumn, ...counterColumns]],
  ["threads", "Threads", [["Rank", (row) => row.rank, put.count], ["Thread", (row) => row.thread, put.count],
    timeColumn("Computation", "computation_s"), timeColumn("MPI", "mpi_s"), timeColumn("OpenMP", "openmp_s"),
    timeColumn("Idle", "idle_s"), criticalColumn, ["Sent", (row) => row.sent.bytes, put.bytes],
    ["CPUs", (row) => row.cpus ?? "", put.text], ["NUMA", (row) => row.numa_nodes ?? "", put.text], timeColumn("Off CPU", "off_cpu_s"),
    ...counterColumns]],
  ["counters", "Counters", [["Counter", (row) => row.name, put.text], ["Status", (row) => row.status, put.text],
    totalColumn("Total", "total"), totalColumn("In computation", "in_computation"), ["Unit", (row) => row.display.is_time ? "" : row.unit, put.text]]],
  ["derived", "Derived metrics", [["Metric", (row) => row.name, put.text], ["Formula", (row) => row.formula, put.text],
    ["Status", (row) => row.status, put.text], ["Total", (row) => row.total, put.number],
    ["In computation", (row) => row.in_computation, put.number]]],
  ["last_calls", "Last calls", [["Rank", (row) => row.rank, put.count], labelColumn("Call", "where")]],
];

const mostTableRows = 300;
const collator = new Intl.Collator("en", { numeric: true });

/** @param {string} key @param {Column[]} columns @param {Column|null} sortedBy @param {boolean} rising */
function showTable(key, columns, sortedBy, rising) {
  const listing = data.tables[key];
  const wanted = input("filter").value.toLowerCase();
  const rows = listing.rows.filter((row) => columns.some(([, value]) => String(value(row)).toLowerCase().includes(wanted)));
  if (sortedBy) {
    const [, value, format] = sortedBy;
    /** @type {(a: any, b: any) => number} */
    const compare = format === put.text ? collator.compare : (a, b) => a - b;
    rows.sort((a, b) => (rising ? 1 : -1) * compare(value(a), value(b)));
  }
  const headers = columns.map((column) => {
    const header = element("th", column[2] === put.text ? "text" : "", column[0]);
    if (column === sortedBy) header.setAttribute("aria-sort", rising ? "ascending" : "descending");
    header.onclick = () => showTable(key, columns, column, column === sortedBy ? !rising : column[2] === put.text);
    return header;
  });
  const lines = rows.slice(0, mostTableRows).map((row) => element("tr", "", ...columns.map(([, value, format]) => {
    const text = format(value(row), row);
    return element("td", format !== put.text ? "" : text.length > 40 ? "text long" : "text", text);
  })));
  byId("table").replaceChildren(element("thead", "", element("tr", "", ...headers)), element("tbody", "", ...lines));
  byId("table-note").textContent = (lines.length < rows.length ? `Showing ${lines.length} of ${put.count(rows.length)} rows. ` : "") +
    (listing.rows.length < listing.size ? `This page holds the first ${put.count(listing.rows.length)} of ${put.count(listing.size)}; JSON and CSV have them all.` : "");
  input("filter").oninput = () => showTable(key, columns, sortedBy, rising);
}

for (const [key, title, columns] of tableKinds.filter(([key]) => data.tables[key].size > 0)) {
  const tab = element("button", "", title);
  tab.onclick = () => {
    for (const other of Array.from(byId("tabs").children)) other.setAttribute("aria-pressed", String(other === tab));
    showTable(key, columns, null, false);
  };
  byId("tabs").append(tab);
}
byId("tabs").querySelector("button")?.click();
