
function showRun() {
  const { run, notes } = data.head;
  document.title = byId("title").textContent = run.command ?? `Trace by ${run.tracer ?? "an unknown tracer"}`;
  const facts = [`${put.count(run.ranks)} ranks`, `${put.count(run.threads)} threads`,
    `${put.duration(run.wall_s)} of wall time`, `${put.count(run.events)} events`];
  if (run.stretch_s) facts.push(`all figures are for ${run.stretch_s.map(put.duration).join(" to ")}`);
  byId("facts").textContent = facts.join(" \u00b7 ");

  byId("incomplete").hidden = run.complete;
  for (const sentence of Object.values(run.untraced)) byId("incomplete").append(`${sentence} Figures and findings that need it are left out. `);
  if (run.missing) byId("incomplete").append(`Nothing is known of ${run.missing}. `);
  if (data.tables.last_calls.size > 0) byId("incomplete").append("The table of last calls says where each rank was.");

  const doubts = data.tables.counters.rows.filter((counter) => counter.status !== "counted")
    .map((counter) => `The counter ${counter.name} is ${counter.status}${counter.reason ? ": " + counter.reason : "."}`);
  const volumes = Object.values(data.head.volume).filter((amount) => amount.count > 0)
    .map((amount) => `${put.count(amount.count)} ${amount.label} moved ${put.bytes(amount.bytes)}.`);
  const overhead = `Tracing added at least about ${put.duration(run.overhead_s)} to the thread with most events.`;
  for (const note of [...notes, ...doubts, ...volumes, overhead]) byId("notes").append(element("li", "", note));
}

function showFindings() {
  const { recorded_s } = data.head.efficiency;
  for (const finding of data.tables.findings.rows.slice(0, 5)) {
    byId("findings").append(element("li", "",
      element("div", "cost", element("b", "", put.percent(finding.cost_s / recorded_s)), element("small", "muted", put.duration(finding.cost_s))),
      element("div", "", element("b", "", finding.title), finding.text)));
  }
  if (data.tables.findings.size === 0) byId("findings").append("No wait, call or serial stretch costs as much as 1% of the run.");
}

function showEfficiency() {
  const efficiency = data.head.efficiency;
  for (const [name, factors] of [["Parallel efficiency", efficiency], ["MPI", efficiency.mpi], ["OpenMP", efficiency.openmp]]) {
    if (!factors) continue;
    for (const [label, share] of [[name, factors.parallel], ["= load balance", factors.load_balance], ["\u00d7 communication", factors.communication]]) {
      const row = meter(label, share, share >= 0.8 ? colours.computation : share >= 0.6 ? "#e0a23c" : colours.waiting, put.percent(share));
      row.classList.toggle("major", label === name);
      byId("efficiency").append(row);
    }
  }
  const total = efficiency.threads * (efficiency.to_s - efficiency.from_s);
  for (const [key, label] of /** @type {const} */ ([["computation", "Computation"], ["mpi", "MPI"], ["openmp", "OpenMP runtime"], ["idle", "Idle"]])) {
    const share = data.head.time[key + "_s"] / total;
    if (share >= 0.0005) byId("breakdown").append(meter(label, share, key === "idle" ? "#a9b2bd" : colours[key], put.percent(share)));
  }
}

function showSizes() {
  const sizes = data.tables.message_sizes.rows;
  const most = Math.max(...sizes.map((size) => size.count));
  for (const size of sizes) {
    const label = size.max_bytes === 0 ? "empty" : `under ${put.bytes(size.max_bytes + 1)}`;
    byId("sizes").append(meter(label, size.count / most, colours.mpi, put.count(size.count)));
  }
}

function showMatrix() {
  const { side, ranks_per_cell: width, count, bytes } = data.matrix;
  const byBytes = input("matrix-measure").value === "bytes";
  const values = byBytes ? bytes : count;
  const most = Math.max(1, ...values);
  const cell = Math.floor(384 / side);
  const margin = 56;
  const edge = margin + cell * side;
  const pen = freshCanvas("matrix", edge + 110, edge + 4);
  /** @param {number} share */
  const shade = (share) => `hsl(215 62% ${88 - 62 * share}%)`;
  const gap = cell > 8 ? 1 : 0;
  values.forEach((value, index) => {
    pen.fillStyle = count[index] === 0 ? "#f6f7f9" : shade(value / most);
    pen.fillRect(margin + (index % side) * cell, margin + Math.floor(index / side) * cell, cell - gap, cell - gap);
  });
  for (let y = 0; y < 160; ++y) {
    pen.fillStyle = shade(1 - y / 160);
    pen.fillRect(edge + 16, margin + y, 12, 1);
  }
  pen.fillStyle = "#5f6c7b";
  pen.fillText(byBytes ? put.bytes(most) : put.number(most), edge + 34, margin + 6);
  pen.fillText("0", edge + 34, margin + 154);
  pen.textAlign = "center";
  for (let index = 0; index < side; index += Math.ceil(side / 8)) {
    pen.fillText(String(index * width), margin + (index + 0.5) * cell, margin - 12);
    pen.fillText(String(index * width), margin - 18, margin + (index + 0.5) * cell);
  }
  pen.fillText("receiver", (margin + edge) / 2, margin - 34);
  pen.rotate(-Math.PI / 2);
  pen.fillText("sender", -(margin + edge) / 2, 10);

  /** @param {number} index */
  const ranks = (index) => width === 1 ? `rank ${index}` : `ranks ${index * width}-${Math.min((index + 1) * width, data.head.run.ranks) - 1}`;
  byId("matrix").onmousemove = (event) => {
    const [to, from] = [event.offsetX, event.offsetY].map((offset) => Math.floor((offset - margin) / cell));
    const index = from * side + to;
    const inside = Math.min(from, to) >= 0 && Math.max(from, to) < side;
    tooltip(event, inside ? `${ranks(from)} to ${ranks(to)}\n${put.count(count[index])} messages, ${put.bytes(bytes[index])}` : "");
  };
  const all = data.head.messages;
  byId("matrix-note").textContent = `${put.count(all.count)} messages, ${put.bytes(all.bytes)}` + (width > 1 ? `; ${width} ranks to a row` : "");
}

showRun();
showFindings();
showEfficiency();
showSizes();
showMatrix();
byId("matrix-measure").onchange = showMatrix;
byId("communication").hidden = data.head.messages.count === 0;
