
// What the tooltip and the panel of the selection say of a place on the timeline.

const lastCalls = new Map(data.tables.last_calls.rows.map((last) => [last.rank, last]));
/** @param {number} location */
const lastCallOf = (location) => locations[location].thread === 0 && lastCalls.get(locations[location].rank);

/** @param {number} id */
function rowLabel(id) {
  const row = rowsById.get(id);
  if (!row) return "A minor call or stretch";
  return row.to && !row.label.startsWith("body of ") ? `Computation: ${row.label}` : row.label;
}

/** @param {Scene} scene */
function selectedPiece(scene) {
  const lane = scene.lanes[scene.laneHolding(state.thread)];
  const piece = lane && state.time >= 0 ? itemAt(lane.pieces, state.time) : undefined;
  return piece && { lane, piece };
}

/**
 * Those that a call sends or takes.
 * @param {Scene} scene @param {Lane} lane @param {Piece} piece
 */
function messagesOf(scene, lane, piece) {
  if (piece.shares) return [];
  return scene.picture.messages?.filter(({ begin, end, sender, receiver }) =>
    (sender === lane.first && begin >= piece.begin && begin < piece.end) || (receiver === lane.first && end > piece.begin && end <= piece.end)) ?? [];
}

/** @param {TimeRange} timeRange */
const whenAndHowLong = ({ begin, end }) => `at ${moment(begin, Math.max(1, Math.abs(end - begin)) / 100)} s, for ${put.ticks(end - begin)}`;

/** @param {Scene} scene @param {Lane} lane @param {Piece} piece */
function describePiece(scene, lane, piece) {
  const where = `${lane.name}, ${whenAndHowLong(piece)}`;
  if (piece.shares) {
    const shares = piece.shares.map((share, colour) => ({ share, label: colourLabels[colourNames[colour]] })).filter(({ share }) => share > 0);
    if (shares.length === 0) return ["Nothing was recorded here", where];
    return [lane.count > 1 ? `The average of ${counted(lane.count, "thread")}` : `${put.count(piece.spans)} calls and stretches`, where,
      shares.sort((a, b) => b.share - a.share).map(({ share, label }) => `${label} ${put.percent(share)}`).join(", "),
      `Longest: ${rowLabel(piece.row)}`];
  }
  const lines = [rowLabel(piece.row), where];
  if (piece.waited > 0) lines.push(`Waited ${put.ticks(piece.waited)} for ${locationName(piece.awaited)} (${data.timeline.waits[piece.kind]})`);
  const messages = messagesOf(scene, lane, piece);
  const most = 6;
  for (const { sender, receiver, bytes, tag, begin } of messages.slice(0, most)) {
    const isSent = sender === lane.first && begin >= piece.begin;
    lines.push(`${isSent ? "Sent" : "Received"} ${put.bytes(bytes)} ${isSent ? "to" : "from"} ${locationName(isSent ? receiver : sender)}, tag ${tag}`);
  }
  if (messages.length > most) lines.push(`and ${put.count(messages.length - most)} more messages`);
  if (piece.bytes > 0 && messages.length !== 1) lines.push(`${put.bytes(piece.bytes)} in all`);
  return lines;
}

/** @param {Scene} scene @param {number} x @param {number} y */
function arrowAt(scene, x, y) {
  return scene.arrows.find((message) => {
    const [x0, y0, x1, y1] = scene.line(message);
    const along = clamp(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / (Math.hypot(x1 - x0, y1 - y0) ** 2 || 1), 0, 1);
    return Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y) < 3;
  });
}

/** @param {Scene} scene @param {number} x @param {number} y */
function frameAt(scene, x, y) {
  const runs = y < scene.lanesTop ? scene.phaseRows[Math.floor((y - axisHeight) / frameHeight)] : scene.stackRows[Math.floor((y - scene.stacksTop) / frameHeight)];
  return runs && itemAt(runs, scene.time(x));
}

/** @param {Scene} scene @param {number} x @param {number} y @returns {string[]} */
function describePoint(scene, x, y) {
  const time = scene.time(x);
  const lane = scene.lanes[Math.floor((y - scene.lanesTop) / scene.pitch)];
  if (x < scene.left) return lane ? [lane.name] : [];
  const arrow = arrowAt(scene, x, y);
  if (arrow) {
    return [`Message from ${locationName(arrow.sender)} to ${locationName(arrow.receiver)}`, `${put.bytes(arrow.bytes)}, tag ${arrow.tag}`,
      `Sent ${whenAndHowLong(arrow).replace("for", "and received after")}`];
  }
  if (lane) {
    const piece = itemAt(lane.pieces, time);
    const last = lane.count === 1 && time >= locations[lane.first].end && lastCallOf(lane.first);
    return piece ? describePiece(scene, lane, piece) : [`${lane.name}: nothing was recorded here`, ...last ? [`Its last call was ${last.display.where}`] : []];
  }
  const run = frameAt(scene, x, y);
  if (run) return [run.frame.name, ...run.frame.line ? [placeLabel(run.frame)] : [], `${locationName(state.thread)}, ${whenAndHowLong(run)}`];
  const track = Math.floor((y - scene.tracksTop) / scene.trackPitch);
  const [reading, name] = [scene.tracks[track] && itemAt(scene.tracks[track], time), chosenCounter()?.name ?? ""];
  return reading ? [`${name}: ${counterFormat(name)(reading.rate)} a second`, `${scene.lanes[track].name}, ${whenAndHowLong(reading)}`] : [];
}

/** @param {Scene} scene */
function showDetails(scene) {
  const selected = selectedPiece(scene);
  byId("details-panel").hidden = state.time < 0;
  // The selection may have left the picture, and then keeps its text.
  if (!selected) return;
  const { lane, piece } = selected;
  const [title, ...lines] = describePiece(scene, lane, piece);
  const parts = [element("b", "", title), ...lines].map((line) => element("p", "", line));
  if (piece.waited > 0) {
    const time = piece.begin + Math.floor(piece.waited / 2);
    parts.push(button("link", () => navigate({ thread: piece.awaited, pinned: piece.awaited, time, place: 0 }), `What did ${locationName(piece.awaited)} do meanwhile?`));
  }
  if (byId("details").textContent !== parts.map((part) => part.textContent).join("")) byId("details").replaceChildren(...parts);
}
