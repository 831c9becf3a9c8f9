
// Leads from a finding or an entry of a table to its longest occurrences on the timeline, and to its source lines.

/** @typedef {{role: string, file: string, line: number}} Place */
/** @typedef {{title: string, occurrences: Occurrence[], places: Place[], noun?: string, text?: string}} Subject */

/** @param {string} role @param {Entry|null|undefined} place @returns {Place[]} */
const placeIfKnown = (role, place) => place?.file && place.line ? [{ role, file: place.file, line: place.line }] : [];

/** @param {Entry|null|undefined} row A call, or a stretch between two. @param {string} [role] @returns {Place[]} */
function placesOf(row, role) {
  if (!row) return [];
  if (!row.to) return [...placeIfKnown(role ?? "call", row), ...(row.called_from ?? []).flatMap((/** @type {Entry} */ caller) => placeIfKnown("caller", caller))];
  const prefix = role ? role + " " : "";
  return [...placeIfKnown(prefix + "from", row.from), ...placeIfKnown(prefix + "to", row.to)];
}

/**
 * A row's own places, after the hottest line within it.
 * @param {Entry|undefined} row
 */
function placesWithin(row) {
  const share = (/** @type {Entry} */ hot) => hot.within.find((/** @type {Entry} */ within) => within.name === row?.label)?.time_s ?? 0;
  const hottest = row?.to && data.tables.functions.rows.filter((hot) => share(hot) > row.time_s / 4).sort((a, b) => share(b) - share(a))[0];
  return [...placeIfKnown("hottest", hottest), ...placesOf(row)];
}

/**
 * What tells a row from all others.
 * @param {Entry} row @param {boolean} withCallers @returns {string}
 */
function identity(row, withCallers = true) {
  if (row.to) return identity(row.from) + identity(row.to);
  return JSON.stringify([row.name, row.file, row.line, row.function, row.address, withCallers ? row.called_from : null]);
}

/** @param {string} title @param {Entry[]} rows @returns {Subject} */
function subjectOfRows(title, rows) {
  const occurrences = rows.flatMap((row) => row.occurrences).sort((a, b) => b[2] - b[1] - (a[2] - a[1])).slice(0, 20);
  return { title, occurrences, places: rows.slice(0, 4).flatMap(placesWithin) };
}

/** @param {Entry} entry */
const subjectOfRow = (entry) => subjectOfRows(entry.label ?? entry.display.where, data.rows.rows.filter((row) => identity(row) === identity(entry)));
/** @param {Entry} entry */
const subjectOfRegion = (entry) => subjectOfRows(entry.name, data.rows.rows.filter((row) => row.name === entry.name));

/** @param {Entry} hot @returns {Subject} */
function subjectOfFunction(hot) {
  const { occurrences } = subjectOfRows("", data.rows.rows.filter((row) => row.label === hot.within[0]?.name));
  return { title: hot.name, occurrences, noun: "stretches that it mostly runs in", places: hot.lines.slice(0, 4).flatMap((/** @type {Entry} */ line) => placeIfKnown("hot", line)) };
}

/**
 * A name that may be a function's or a region's.
 * @param {Entry} entry
 */
function subjectOfName(entry) {
  const hot = data.tables.functions.rows.find((other) => other.name === entry.name);
  return hot ? subjectOfFunction(hot) : subjectOfRegion(entry);
}

/**
 * By the name of the entry's list.
 * @type {Record<string, (entry: Entry) => Subject>}
 */
const subjectMakers = {
  findings: (finding) => ({
    title: finding.title, occurrences: finding.occurrences,
    places: [...placesOf(finding), ...finding.functions.slice(0, 2).flatMap((/** @type {Entry} */ hot) => placeIfKnown("cause", hot)), ...placesOf(finding.cause, "cause")],
  }),
  wait_states: (wait) => ({ title: `Waiting (${wait.display.kind}): ${wait.display.where}`, occurrences: wait.occurrences, places: [...placesOf(wait), ...placesOf(wait.cause, "cause")] }),
  call_sites: (site) => subjectOfRows(site.label, data.rows.rows.filter((row) => !row.to && identity(row, false) === identity(site, false))),
  last_calls: (last) => {
    const master = locations.findIndex((location) => location.rank === last.rank);
    const { end } = locations[master];
    const pieces = pictures.held[0].lanes.find((lane) => lane.first === master && lane.count === 1)?.pieces ?? [];
    const call = pieces.slice(-4).reverse().find((piece) => !piece.shares && rowsById.get(piece.row)?.name === last.name);
    const begin = Math.floor(Math.max(0, end - (data.timeline.to - data.timeline.from) / 1000));
    return {
      title: `Rank ${last.rank}'s last call: ${last.display.where}`, places: placesOf(last),
      occurrences: [call ? [master, call.begin, call.end, -1] : [master, begin, end, -1]],
      text: call ? undefined : `Its events end at ${put.ticks(end)}.`,
    };
  },
  event_lines: (line) => ({ title: `${line.event} in ${line.function ?? "unknown code"}`, occurrences: [], places: placeIfKnown("line", line) }),
  computation: subjectOfRow, critical_path: subjectOfRow, regions: subjectOfRegion, phases: subjectOfRegion,
  functions: subjectOfFunction, top_down: subjectOfName, bottom_up: subjectOfName, verdicts: subjectOfName,
};

/** @param {string} name As in "findings:0", "row:17" or "line:12:/src/a.c". @returns {Subject|null} */
function subjectNamed(name) {
  const [kind, number, ...rest] = name.split(":");
  const row = kind === "row" && rowsById.get(Number(number));
  if (row) return subjectOfRows(rowLabel(row.id), [row]);
  if (kind === "line") {
    const place = { role: "line", file: rest.join(":"), line: Number(number) };
    return { title: placeLabel(place), occurrences: [], places: [place] };
  }
  const entry = Object.hasOwn(subjectMakers, kind) && data.tables[kind]?.rows[Number(number)];
  return entry ? subjectMakers[kind](entry) : null;
}

/** @type {{name: string, subject: Subject|null}} */
let knownSubject = { name: "", subject: null };

function currentSubject() {
  if (knownSubject.name !== state.subject) knownSubject = { name: state.subject, subject: subjectNamed(state.subject) };
  return knownSubject.subject;
}

/** @returns {Occurrence|undefined} */
const currentOccurrence = () => hasTimeline ? currentSubject()?.occurrences[state.occurrence] : undefined;

/** @param {Occurrence|undefined} occurrence @returns {Partial<State>} */
function viewOf(occurrence) {
  if (!occurrence || !hasTimeline) return { time: -1 };
  const [location, begin, end, awaited] = occurrence;
  return { ...viewAround(begin, end), ...lanesAround(location), pinned: awaited, time: Math.floor((begin + end) / 2) };
}

/** @param {Partial<State>} changes */
function goToTimeline(changes) {
  navigate(changes);
  showViews();
  byId("timeline-section").scrollIntoView({ block: "start" });
  byId(hasTimeline ? "timeline" : "source-scroller").focus({ preventScroll: true });
}

/** @param {string} name */
function showSubject(name) {
  goToTimeline({ subject: name, occurrence: 0, place: 0, ...viewOf(subjectNamed(name)?.occurrences[0]) });
}

/** @param {number} direction */
function stepOccurrence(direction) {
  const occurrence = currentSubject()?.occurrences[state.occurrence + direction];
  if (occurrence) update({ occurrence: state.occurrence + direction, ...viewOf(occurrence) });
}

function showSubjectBar() {
  const subject = currentSubject();
  byId("subject").hidden = !subject;
  if (!subject) return;
  const [occurrence, count] = [currentOccurrence(), subject.occurrences.length];
  byId("subject-title").textContent = subject.title;
  byId("subject-text").textContent = !occurrence ? "" : subject.text ??
    (count > 1 ? `${state.occurrence + 1} of the ${count} longest${subject.noun ? " " + subject.noun : ""}: ` : "") +
    `${locationName(occurrence[0])}, ${whenAndHowLong({ begin: occurrence[1], end: occurrence[2] })}` +
    (occurrence[3] >= 0 ? `, waiting for ${locationName(occurrence[3])}` : "");
  byId("previous").hidden = byId("next").hidden = !occurrence || count < 2;
  input("previous").disabled = state.occurrence <= 0;
  input("next").disabled = state.occurrence + 1 >= count;
}

function startSubjects() {
  addView(["subject", "occurrence"], showSubjectBar);
  byId("previous").onclick = () => stepOccurrence(-1);
  byId("next").onclick = () => stepOccurrence(1);
  byId("no-subject").onclick = () => update({ subject: "", occurrence: 0, time: -1 });
}
