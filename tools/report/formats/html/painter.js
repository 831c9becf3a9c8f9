/**
 * For each row's label, the function that was sampled most in it.
 * @type {Map<string, {name: string, time: number}>}
 */
const hottestIn = new Map();
for (const { name, within } of data.tables.functions.rows) {
  for (const { name: label, time_s: time } of within) {
    if (time > (hottestIn.get(label)?.time ?? 0)) hottestIn.set(label, { name: withoutParameters(name), time });
  }
}

/**
 * What is written on a call's or a stretch's bar.
 * @param {Entry|undefined} row
 */
function barLabel(row) {
  if (!row) return "";
  if (!row.to || row.label.startsWith("body of ")) return row.label;
  const hottest = hottestIn.get(row.label);
  return hottest && hottest.time > row.time_s / 2 ? `computation, mostly ${hottest.name}` : "computation";
}

/** Draws a scene on the timeline's canvas. */
class Painter {
  ink = themeColour("ink");
  muted = themeColour("muted");
  card = themeColour("card");
  channels = colourNames.map((name) => [1, 3, 5].map((at) => parseInt(themeColour(name).slice(at, at + 2), 16)));
  /**
   * The colours that were used.
   * @type {Set<number>}
   */
  used = new Set();
  /** The widest piece that stands for several, in pixels. */
  widestSummary = 0;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.pen = freshCanvas("timeline", scene.left + scene.width, scene.height);
    this.found = state.search ? new Set(data.rows.rows.filter(rowMatchesSearch).map((row) => row.id)) : null;
  }

  paint() {
    const { scene, pen } = this;
    this.paintAxis();
    this.paintLanes();
    this.paintFrames(scene.phaseRows, axisHeight);
    if (scene.phaseRows.length > 0) this.write("phases", 0, axisHeight + frameHeight / 2, scene.left, this.muted);
    this.paintCounter();
    this.paintStacks();
    pen.beginPath();
    pen.rect(scene.left, 0, scene.width, scene.height);
    pen.clip();
    if (state.path) this.paintPath();
    this.paintArrows(scene.arrows, this.ink + "90", 1);
    this.paintLastCalls();
    this.paintMarks();
  }

  /**
   * Cuts the text to its room.
   * @param {string} text @param {number} x @param {number} y @param {number} room @param {string} colour
   */
  write(text, x, y, room, colour) {
    if (room < 24) return;
    const letters = Math.floor(text.length * room / this.pen.measureText(text).width);
    this.pen.fillStyle = colour;
    this.pen.fillText(letters < text.length ? text.slice(0, letters - 2) + "\u2026" : text, x, y + 0.5, room);
  }

  paintAxis() {
    const { scene, pen } = this;
    const rate = data.timeline.ticks_per_second;
    const step = roundStep(Math.max(1e-9, (scene.to - scene.from) / rate * 110 / scene.width)) * rate;
    for (let count = Math.ceil(scene.from / step); count * step < scene.to; ++count) {
      const [x, label] = [Math.round(scene.x(count * step)), moment(count * step, step) + " s"];
      pen.fillStyle = this.muted;
      pen.fillRect(x, 4, 1, axisHeight - 8);
      if (x + 4 + pen.measureText(label).width < scene.left + scene.width) pen.fillText(label, x + 4, 11);
    }
    this.paintLaneLabels(scene.lanesTop, scene.pitch, scene.laneHeight);
  }

  /** @param {number} top @param {number} pitch @param {number} height */
  paintLaneLabels(top, pitch, height) {
    const { scene } = this;
    for (let lane = 0; lane < scene.lanes.length; lane += pitch >= 12 ? 1 : 2 ** Math.ceil(Math.log2(24 / pitch))) {
      const isChosen = state.stacks && scene.lanes[lane].holds(state.thread);
      this.write(scene.laneLabel(scene.lanes[lane]), 0, top + lane * pitch + height / 2, scene.left - 4, isChosen ? this.ink : this.muted);
    }
  }

  /**
   * The share of each colour in each pixel of a lane, and last that of what the search found.
   * @param {Piece[]} pieces
   */
  shares(pieces) {
    const stride = colourNames.length + 1;
    const shares = new Float32Array(this.scene.width * stride);
    for (const piece of pieces) {
      if (piece.shares) this.widestSummary = Math.max(this.widestSummary, this.scene.x(piece.end) - this.scene.x(piece.begin));
      const isFound = this.found?.has(piece.row);
      forEachColour(piece, (colour, begin, end, share) => {
        if (end > this.scene.from && begin < this.scene.to) this.used.add(colour);
        this.scene.cover(begin, end, (pixel, part) => {
          shares[pixel * stride + colour] += share * part;
          if (isFound) shares[pixel * stride + stride - 1] += share * part;
        });
      });
    }
    return shares;
  }

  /** A pixel's colours are stacked by their shares. In a low lane, that makes a blend. */
  paintLanes() {
    const { scene, pen, channels } = this;
    const stride = colourNames.length + 1;
    const levels = scene.laneHeight >= 10 ? scene.laneHeight : 1;
    const image = new ImageData(scene.width, Math.max(1, scene.lanes.length * levels));
    const visible = scene.lanes.map((lane) => overlapping(lane.pieces, scene.from, scene.to));
    visible.forEach((pieces, lane) => {
      const shares = this.shares(pieces);
      for (let pixel = 0; pixel < scene.width; ++pixel) {
        const opacity = this.found ? 50 + 205 * shares[pixel * stride + stride - 1] : 255;
        for (let level = 0; level < levels; ++level) {
          let red = 0, green = 0, blue = 0, total = 0;
          for (let colour = 0, floor = 0; colour < channels.length; ++colour) {
            const ceiling = floor + shares[pixel * stride + colour] * levels;
            const part = Math.min(ceiling, level + 1) - Math.max(floor, level);
            floor = ceiling;
            if (part <= 0) continue;
            red += part * channels[colour][0];
            green += part * channels[colour][1];
            blue += part * channels[colour][2];
            total += part;
          }
          const at = 4 * (((lane + 1) * levels - 1 - level) * scene.width + pixel);
          image.data[at] = red / total;
          image.data[at + 1] = green / total;
          image.data[at + 2] = blue / total;
          image.data[at + 3] = opacity * total;
        }
      }
    });
    const strips = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
    strips.getContext("2d")?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    visible.forEach((pieces, lane) => {
      pen.drawImage(strips, 0, lane * levels, scene.width, levels, scene.left, scene.y(lane), scene.width, scene.laneHeight);
      if (scene.laneHeight >= 14) this.paintBarLabels(pieces, scene.y(lane));
    });
  }

  /** @param {Piece[]} pieces @param {number} y */
  paintBarLabels(pieces, y) {
    const { scene, pen } = this;
    const least = 40 * (scene.to - scene.from) / scene.width;
    for (const piece of pieces) {
      if (piece.shares || piece.end - piece.begin < least || colourNames[piece.colour] === "idle") continue;
      const [x, width] = scene.extent(piece);
      pen.fillStyle = "#00000038";
      pen.fillRect(x, y, 1, scene.laneHeight);
      const isDim = this.found && !this.found.has(piece.row);
      this.write(barLabel(rowsById.get(piece.row)), x + 5, y + scene.laneHeight / 2, width - 9,
        isDim ? this.muted : ["computation", "io"].includes(colourNames[piece.colour]) ? this.ink : "#fff");
    }
  }

  /** @param {(TimeRange & {frame: Frame})[][]} rows @param {number} top */
  paintFrames(rows, top) {
    const fills = colourNames.map((name) => name === "computation" ? themeColour("frame") : themeColour(name) + "80");
    const phaseFill = themeColour("phase");
    rows.forEach((runs, depth) => {
      for (const run of runs) {
        const [x, width] = this.scene.extent(run);
        this.pen.globalAlpha = matchesSearch(run.frame.name) ? 1 : 0.3;
        this.pen.fillStyle = run.frame.isPhase ? phaseFill : fills[run.frame.colour];
        this.pen.fillRect(x, top + depth * frameHeight, width > 4 ? width - 1 : width, frameHeight - 1);
        this.write(run.frame.name, x + 4, top + (depth + 0.5) * frameHeight - 0.5, width - 8, this.ink);
      }
    });
    this.pen.globalAlpha = 1;
  }

  /** @param {string} text @param {number} bottom */
  paintHeading(text, bottom) { this.write(text, this.scene.left, bottom - 10, this.scene.width, this.muted); }

  paintStacks() {
    const { scene } = this;
    if (!state.stacks) return;
    const remark = !scene.picture.stacks(state.thread) ? data.is_served ? "" : ": not in this file" :
      scene.hiddenStackRows > 0 ? `, without the innermost ${scene.hiddenStackRows}` : scene.stackRows.length === 0 ? ": none is known here" : "";
    this.paintHeading(`Call stack of ${locationName(state.thread)}${remark}`, scene.stacksTop);
    this.paintFrames(scene.stackRows, scene.stacksTop);
  }

  /** All tracks share one scale, which the highest hundredth of the rates may exceed. */
  paintCounter() {
    const { scene, pen } = this;
    const name = chosenCounter()?.name;
    if (name === undefined) return;
    if (scene.tracks.length === 0) return this.paintHeading(`${name}: open a line of ranks to see it`, scene.tracksTop);
    const tracks = scene.tracks.map((rates) => {
      const pixels = new Float32Array(scene.width);
      for (const { begin, end, rate } of rates) scene.cover(begin, end, (pixel, part) => { pixels[pixel] += part * rate; });
      return pixels;
    });
    const highest = largest(tracks.map((pixels) => pixels.slice().sort()[Math.floor(scene.width * 0.99)])) ||
      largest(tracks.map((pixels) => largest([...pixels])));
    this.paintHeading(`${name}: each track goes from 0 to ${counterFormat(name)(highest)} a second`, scene.tracksTop);
    const height = scene.trackPitch - (scene.trackPitch > 4 ? 3 : 0);
    const [ground, fill] = [themeColour("faint"), themeColour("amber")];
    tracks.forEach((pixels, lane) => {
      const base = scene.tracksTop + lane * scene.trackPitch + height;
      pen.fillStyle = ground;
      pen.fillRect(scene.left, base - height, scene.width, height);
      pen.fillStyle = fill;
      pen.beginPath();
      pen.moveTo(scene.left, base);
      pixels.forEach((rate, pixel) => pen.lineTo(scene.left + pixel + 0.5, base - height * clamp(rate / (highest || 1), 0, 1)));
      pen.lineTo(scene.left + scene.width, base);
      pen.fill();
    });
    this.paintLaneLabels(scene.tracksTop, scene.trackPitch, height);
  }

  paintPath() {
    const { scene, pen } = this;
    pen.fillStyle = this.ink;
    for (const part of overlapping(criticalPath, scene.from, scene.to)) {
      const [lane, [x, width]] = [scene.laneHolding(part.location), scene.extent(part)];
      if (lane >= 0) pen.fillRect(x, scene.y(lane), width, clamp(scene.laneHeight / 6, 2, 4));
    }
  }

  /** @param {Message[]} messages @param {string} colour @param {number} thickness */
  paintArrows(messages, colour, thickness) {
    const { pen } = this;
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = thickness;
    for (const message of messages) {
      const [x0, y0, x1, y1] = this.scene.line(message);
      const angle = Math.atan2(y1 - y0, x1 - x0);
      pen.beginPath();
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x1, y1);
      for (const turn of [-0.4, 0.4]) pen.lineTo(x1 - (6 + thickness) * Math.cos(angle + turn), y1 - (6 + thickness) * Math.sin(angle + turn));
      pen.fill();
    }
  }

  /** In a run that was cut short, where each rank's events end. */
  paintLastCalls() {
    const { scene, pen } = this;
    scene.lanes.forEach((lane, index) => {
      const { rank, end } = locations[lane.first];
      const last = lane.count === 1 && lastCallOf(lane.first);
      if (!last || end < scene.from || end > scene.to) return;
      const [x, y] = [Math.min(scene.x(end), scene.left + scene.width - 3), scene.y(index)];
      pen.fillStyle = this.ink;
      pen.fillRect(x, y, 3, scene.laneHeight);
      if (scene.laneHeight < 14) return;
      const label = `rank ${rank}'s last call: ${last.display.where}`;
      const width = Math.min(pen.measureText(label).width + 10, scene.width / 2);
      const left = x + width + 3 < scene.left + scene.width ? x + 3 : x - width;
      pen.fillRect(left, y + scene.laneHeight / 2 - 8, width, 16);
      this.write(label, left + 5, y + scene.laneHeight / 2, width - 9, this.card);
    });
  }

  /** The selected time range, occurrence and call. */
  paintMarks() {
    const { scene, pen } = this;
    const accent = themeColour("accent");
    if (state.until > state.since) {
      const [x, width] = scene.extent({ begin: state.since, end: state.until });
      pen.fillStyle = accent + "28";
      pen.fillRect(x, 0, width, scene.height);
      pen.fillStyle = accent;
      for (const time of [state.since, state.until]) pen.fillRect(scene.x(time) - 0.5, 0, 1, scene.height);
    }
    const selected = selectedPiece(scene);
    if (selected) this.paintArrows(state.messages ? messagesOf(scene, selected.lane, selected.piece).slice(0, mostArrows) : [], this.ink, 1.5);
    const occurrence = currentOccurrence();
    const [location, begin, end] = occurrence && state.thread === occurrence[0] && state.time >= occurrence[1] && state.time < occurrence[2] ? occurrence :
      selected ? [state.thread, selected.piece.begin, selected.piece.end] : [-1, 0, 0];
    const lane = scene.laneHolding(location);
    if (lane < 0 || end < scene.from || begin > scene.to) return;
    const [x, width] = scene.extent({ begin, end });
    pen.strokeStyle = this.ink;
    pen.lineWidth = 2;
    pen.strokeRect(x - 1, scene.y(lane) - 1, width + 2, scene.laneHeight + 2);
  }
}
