
// What the threads did in the selected time range.

/** @typedef {{row: number, colour: number, spans: number, time: number, waited: number}} RowTime */

/**
 * From the picture. Pieces that stand for several calls tell only their colours, and have row -1.
 * @param {Lane[]} lanes
 */
function rowTimesInPicture(lanes) {
  /** @type {Map<string, RowTime>} */
  const sums = new Map();
  for (const lane of lanes) {
    for (const piece of overlapping(lane.pieces, state.since, state.until)) {
      let spans = 1;
      forEachColour(piece, (colour, begin, end, share) => {
        const [row, own] = piece.shares ? [-1, colour] : [piece.row, piece.colour];
        const total = sums.get(`${row} ${own}`) ?? { row, colour: own, spans: 0, time: 0, waited: 0 };
        const time = Math.max(0, Math.min(end, state.until) - Math.max(begin, state.since)) * share * lane.count;
        sums.set(`${row} ${own}`, { ...total, spans: total.spans + spans, time: total.time + time, waited: total.waited + (colour === waitingColour ? time : 0) });
        spans = 0;
      });
    }
  }
  return [...sums.values()].sort((a, b) => b.time - a.time);
}

/** @param {RowTime[]} rows @param {number} first @param {number} end */
function showRowTimes(rows, first, end) {
  const total = sum(rows.map((row) => row.time));
  const byColour = colourNames.map((_, colour) => sum(rows.map((row) =>
    colour === waitingColour ? row.waited : row.colour === colour ? row.time - row.waited : 0)));
  const parts = [element("p", "muted", `Summed over ${locationName(first, end - first)}.`),
    ...byColour.flatMap((time, colour) => time > 0 ?
      [meter(colourLabels[colourNames[colour]], time / total, colourNames[colour], `${put.ticks(time)}, ${put.percent(time / total)}`)] : [])];
  if (rows.some((row) => row.row < 0)) {
    parts.push(element("p", "note", "For the time of each call in this time range, run ", command("view")));
  } else {
    const most = 100;
    const lines = rows.slice(0, most).map((row) => {
      const name = rowsById.has(row.row) ? button("link", () => showSubject(`row:${row.row}`), rowLabel(row.row)) : rowLabel(row.row);
      return element("tr", "", element("td", "text long", name), ...[put.ticks(row.time), put.ticks(row.waited), put.count(row.spans)].map((text) => element("td", "", text)));
    });
    const headers = ["Where", "Time", "Waiting", "Times"].map((title, column) => element("th", column === 0 ? "text" : "", title));
    parts.push(element("div", "scroller", element("table", "", element("thead", "", element("tr", "", ...headers)), element("tbody", "", ...lines))));
    if (rows.length > most) parts.push(element("p", "muted", `These are the longest ${most} of ${put.count(rows.length)}.`));
  }
  byId("statistics").replaceChildren(...parts);
}

let isAskingForStatistics = false;

async function showStatistics() {
  const { since, until, first, end } = state;
  byId("statistics-panel").hidden = until <= since || !timeline;
  if (until <= since || !timeline || isAskingForStatistics) return;
  const [from, to] = [since, until].map((time) => moment(time, (until - since) / 100));
  byId("statistics-title").textContent = `From ${from} s to ${to} s (${put.ticks(until - since)})`;
  if (!data.is_served) {
    const { picture } = timeline.scene;
    const lanes = (picture.packed.from <= since && picture.packed.to >= until ? picture : pictures.held[0]).lanes
      .filter((lane) => lane.first < end && lane.first + lane.count > first).sort((a, b) => a.first - b.first);
    const last = lanes[lanes.length - 1];
    return showRowTimes(rowTimesInPicture(lanes), lanes[0].first, last.first + last.count);
  }
  isAskingForStatistics = true;
  await ask("statistics", { from: since, to: until, first, end })
    .then((rows) => showRowTimes(rows, first, end), (error) => byId("statistics").replaceChildren(error.message));
  isAskingForStatistics = false;
  if (since !== state.since || until !== state.until || first !== state.first || end !== state.end) await showStatistics();
}

function startStatistics() {
  addView(["since", "until", "first", "end"], showStatistics);
  byId("zoom-selection").onclick = () => navigate({ from: state.since, to: state.until });
  byId("no-selection").onclick = () => update({ since: 0, until: 0 });
}
