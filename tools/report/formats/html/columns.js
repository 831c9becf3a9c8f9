
/** @typedef {[title: string, value: (row: Entry) => any, format: (value: any, row: Entry) => string]} Column */

/** @param {(value: any) => string} format @returns {(title: string, key: string) => Column} */
const columnOf = (format) => (title, key) => [title, (row) => row[key] ?? null, format];
const [timeColumn, textColumn, countColumn, shareColumn, sizeColumn, numberColumn] =
  [put.duration, put.text, put.count, put.percent, put.bytes, put.number].map(columnOf);
/** @param {string} title @param {string} key @returns {Column} */
const labelColumn = (title, key) => [title, (row) => row.display[key], put.text];
/** @param {string} title @param {string} key @returns {Column} */
const totalColumn = (title, key) => [title, (row) => row[key], (value, row) => counterFormat(row.name)(value)];

/** @type {Column[]} */
const counterColumns = [
  ...data.tables.counters.rows.filter((counter) => counter.total !== null)
    .map(({ name }) => /** @type {Column} */ ([name, (row) => row.counters?.[name] ?? null, counterFormat(name)])),
  ...data.tables.derived.rows.filter((metric) => metric.total !== null)
    .map(({ name }) => /** @type {Column} */ ([name, (row) => row.derived?.[name] ?? null, put.number])),
];

const profileColumns = [timeColumn("Time", "time_s"), countColumn("Calls", "calls"),
  timeColumn("Min", "min_s"), timeColumn("Mean", "mean_s"), timeColumn("Max", "max_s"), labelColumn("Slowest", "max_at")];
const criticalColumn = timeColumn("Critical path", "critical_path_s");
const waitingColumn = timeColumn("Waiting", "waiting_s");

/** @param {string} title */
const treeColumns = (title) => [textColumn(title, "name"), timeColumn("Time", "time_s"), waitingColumn, countColumn("Calls", "calls"), ...counterColumns];

/** @type {[key: string, title: string, columns: Column[]][]} */
const tableKinds = [
  ["last_calls", "Last calls", [labelColumn("Call", "where"), countColumn("Rank", "rank")]],
  ["wait_states", "Waiting", [labelColumn("Where", "where"), labelColumn("Kind", "kind"),
    timeColumn("Time", "time_s"), countColumn("Times", "count"), timeColumn("Wall time", "cost_s"),
    ["Caused most by", (row) => `${row.display.culprit} (${put.percent(row.culprit_share)})`, put.text], ["In", (row) => row.cause?.name ?? "", put.text]]],
  ["critical_path", "Critical path", [labelColumn("Where", "where"), ["Activity", (row) => colourLabels[row.activity], put.text],
    timeColumn("Time", "time_s"), shareColumn("Share", "share")]],
  ["phases", "Phases", [textColumn("Phase", "name"), textColumn("Within", "within"), timeColumn("Time", "time_s"), countColumn("Calls", "calls"),
    timeColumn("MPI", "mpi_s"), waitingColumn, ["Parallel efficiency", (row) => row.efficiency.parallel, put.percent],
    ["Hottest function", (row) => row.functions[0]?.name ?? null, put.text], ...counterColumns]],
  ["functions", "Hot functions", [textColumn("Function", "name"), timeColumn("Own time", "time_s"), timeColumn("With callees", "inclusive_s"),
    shareColumn("Share", "share"), labelColumn("Hottest line", "line"), ["Mostly within", (row) => row.within[0]?.name ?? "", put.text]]],
  ["top_down", "Call tree", treeColumns("Function")],
  ["bottom_up", "Callers", treeColumns("Call, and its callers")],
  ["computation", "Computation", [textColumn("Between", "name"), ...profileColumns, criticalColumn, ...counterColumns]],
  ["call_sites", "Call sites", [textColumn("Where", "label"), ...profileColumns, waitingColumn, sizeColumn("Bytes", "bytes"), ...counterColumns]],
  ["regions", "Regions", [textColumn("Region", "name"), ...profileColumns, sizeColumn("Bytes", "bytes"), ...counterColumns]],
  ["files", "Files", [textColumn("File", "name"), timeColumn("Time", "time_s"), sizeColumn("Read", "read_bytes"), sizeColumn("Written", "written_bytes")]],
  ["threads", "Threads", [countColumn("Rank", "rank"), countColumn("Thread", "thread"),
    timeColumn("Computation", "computation_s"), timeColumn("MPI", "mpi_s"), timeColumn("OpenMP", "openmp_s"), timeColumn("File I/O", "io_s"),
    timeColumn("Idle", "idle_s"), waitingColumn, criticalColumn, ["Sent", (row) => row.sent.bytes, put.bytes],
    textColumn("CPUs", "cpus"), textColumn("NUMA", "numa_nodes"), timeColumn("Off CPU", "off_cpu_s"), ...counterColumns]],
  ["counters", "Counters", [textColumn("Counter", "name"), textColumn("Status", "status"),
    totalColumn("Total", "total"), totalColumn("In computation", "in_computation"), textColumn("Meaning", "description")]],
  ["derived", "Derived metrics", [textColumn("Metric", "name"), textColumn("Formula", "formula"), textColumn("Status", "status"),
    numberColumn("Total", "total"), numberColumn("In computation", "in_computation")]],
  ["event_lines", "Events by line", [["Where", (row) => row.line ? placeLabel(row) : row.address ?? "", put.text], textColumn("Function", "function"),
    textColumn("Event", "event"), numberColumn("Count", "count"), shareColumn("Share", "share"), countColumn("Samples", "samples")]],
  ["roofline", "Roofline", [textColumn("Code", "name"), timeColumn("Time", "time_s"), numberColumn("Operations for each byte", "intensity"),
    numberColumn("GFLOP/s for each thread", "gflops"), textColumn("Bound by", "bound")]],
];
