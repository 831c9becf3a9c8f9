
function showRun() {
  const { run, notes } = data.head;
  document.title = byId("title").textContent = run.command ?? `Trace by ${run.tracer ?? "an unknown tracer"}`;
  const facts = [counted(run.ranks, "rank"), counted(run.threads, "thread"), `${put.duration(run.wall_s)} of wall time`, counted(run.events, "event")];
  if (run.stretch_s) facts.push(`all figures are for ${run.stretch_s.map(put.duration).join(" to ")}`);
  if (run.phase) facts.push(`all figures are for the phase '${run.phase}'`);
  byId("facts").textContent = facts.join(" \u00b7 ");

  const doubts = data.tables.counters.rows.filter((counter) => counter.status !== "counted")
    .map((counter) => `The counter ${counter.name} is ${counter.status}${counter.reason ? ": " + counter.reason : "."}`);
  const volumes = Object.values(data.head.volume).filter((amount) => amount.count > 0)
    .map((amount) => `${put.count(amount.count)} ${amount.label} moved ${put.bytes(amount.bytes)}.`);
  const overhead = `Tracing added at least about ${put.duration(run.overhead_s)} to the thread with most events.`;
  for (const note of [...notes, ...doubts, ...volumes, overhead]) byId("notes").append(element("li", "", note));
}

/** Ranks that ended in the same call share a line. The rarest call comes first, as it is the likeliest cause. */
function showIncomplete() {
  const { run } = data.head;
  byId("incomplete").hidden = run.complete;
  for (const sentence of Object.values(run.untraced)) byId("lacks").append(`${sentence} Figures and findings that need it are left out. `);
  if (run.missing) byId("lacks").append(`Nothing is known of ${run.missing}. `);
  const { rows, size } = data.tables.last_calls;
  /** @type {Map<string, number[]>} */
  const byCall = new Map();
  rows.forEach((last, index) => byCall.set(last.display.where, [...byCall.get(last.display.where) ?? [], index]));
  const most = 8;
  for (const [call, indices] of [...byCall].sort((a, b) => a[1].length - b[1].length).slice(0, most)) {
    const ranks = indices.slice(0, most).map((index) => rows[index].rank).join(", ") + (indices.length > most ? ` and ${put.count(indices.length - most)} more` : "");
    byId("last-calls").append(element("li", "", `The last call of rank${indices.length > 1 ? "s" : ""} ${ranks}: `, button("link", () => showSubject(`last_calls:${indices[0]}`), call)));
  }
  if (byCall.size > most || rows.length < size) byId("last-calls").append(element("li", "", "The table of last calls has more."));
}

/** @param {string} name Of its subject. @param {Node[]} figures @param {string} title @param {(Node|string)[]} paragraphs */
function listItem(name, figures, title, paragraphs) {
  const subject = subjectNamed(name);
  const leads = subject && (subject.places.length > 0 || (hasTimeline && subject.occurrences.length > 0));
  const item = element("li", leads ? "leads" : "", element("div", "cost", ...figures),
    element("div", "", leads ? button("link title", () => showSubject(name), title) : element("span", "title", title), ...paragraphs.map((text) => element("p", "", text))));
  if (leads) item.onclick = () => { if (getSelection()?.isCollapsed) showSubject(name); };
  return item;
}

/** @param {Entry} entry */
function adviceOf({ advice, saves_s: saves, display }) {
  return advice ? [element("span", "", element("b", "", "Try: "), advice, saves > 0 ? ` That would save ${display?.saves_at_most ? "up to" : "about"} ${put.duration(saves)}.` : "")] : [];
}

function showFindings() {
  const items = data.tables.findings.rows.map((finding, index) => listItem(`findings:${index}`,
    [element("b", "", put.percent((finding.cost_s ?? NaN) / data.head.efficiency.recorded_s)), element("small", "muted", put.duration(finding.cost_s))],
    finding.title, [finding.text, ...adviceOf(finding)]));
  const atFirst = 4;
  byId("findings").append(...items.slice(0, atFirst));
  if (items.length === 0) byId("findings").append("No wait, call or serial stretch costs as much as 5% of the run.");
  const more = byId("more-findings");
  more.hidden = items.length <= atFirst;
  more.textContent = `Show ${counted(items.length - atFirst, "more finding")}`;
  more.onclick = () => {
    byId("findings").append(...items.slice(atFirst));
    more.hidden = true;
    items[atFirst].querySelector("button")?.focus();
  };
  addView(["subject"], () => items.forEach((item, index) => item.setAttribute("aria-current", String(state.subject === `findings:${index}`))));
}

function showVerdicts() {
  const verdicts = data.tables.verdicts?.rows ?? [];
  byId("verdicts-section").hidden = verdicts.length === 0;
  byId("verdicts").append(...verdicts.map((verdict, index) => listItem(`verdicts:${index}`, [element("span", "", put.duration(verdict.time_s))],
    `${verdict.title}: ${verdict.name}`, [verdict.text, ...verdict.ranks ? [verdict.ranks.text] : [], ...adviceOf(verdict)])));
}

function showEfficiency() {
  const efficiency = data.head.efficiency;
  for (const [name, factors] of [["Parallel efficiency", efficiency], ["MPI", efficiency.mpi], ["OpenMP", efficiency.openmp]]) {
    if (!factors) continue;
    const communication = Number.isFinite(factors.serialisation) ?
      [["\u00d7 serialisation", factors.serialisation], ["\u00d7 transfer", factors.transfer]] : [["\u00d7 communication", factors.communication]];
    if (Number.isFinite(factors.io) && factors.io < 0.995) communication.push(["\u00d7 I/O", factors.io]);
    for (const [label, share] of [[name, factors.parallel], ["= load balance", factors.load_balance], ...communication]) {
      const row = meter(label, share, share >= 0.8 ? "computation" : share >= 0.6 ? "amber" : "waiting", put.percent(share));
      row.classList.toggle("major", label === name);
      byId("efficiency").append(row);
    }
  }
  const total = efficiency.threads * (efficiency.to_s - efficiency.from_s);
  for (const name of colourNames) {
    const share = data.head.time[name + "_s"] / total;
    if (share >= 0.0005) byId("breakdown").append(meter(colourLabels[name], share, name === "idle" ? "tracer" : name, put.percent(share)));
  }
}

function showSizes() {
  const sizes = data.tables.message_sizes.rows;
  const most = largest(sizes.map((size) => size.count));
  for (const size of sizes) {
    const label = size.max_bytes === 0 ? "empty" : `under ${put.bytes(size.max_bytes + 1)}`;
    byId("sizes").append(meter(label, size.count / most, "mpi", put.count(size.count)));
  }
}
