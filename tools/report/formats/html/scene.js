
const axisHeight = 24;
const frameHeight = 17;
const headingHeight = 24;
const mostStackRows = 14;
// More arrows than this hide what is behind them.
const mostArrows = 160;

/**
 * Joins neighbours that have the same frame.
 * @param {(TimeRange & {frames: Frame[]})[]} stacks @param {(frames: Frame[]) => Frame|undefined} pick
 */
function runsOf(stacks, pick) {
  /** @type {(TimeRange & {frame: Frame})[]} */
  const runs = [];
  for (const { begin, end, frames } of stacks) {
    const [frame, last] = [pick(frames), runs[runs.length - 1]];
    if (frame && last?.frame === frame && last.end === begin) last.end = end;
    else if (frame) runs.push({ begin, end, frame });
  }
  return runs;
}

/** Where everything on the timeline lies, for the state at the time when it was made. */
class Scene {
  // In rows. It does not shrink, so that the page below stays in place while the view moves.
  static stackRoom = 0;

  /** @param {number} fullWidth */
  constructor(fullWidth) {
    this.from = state.from;
    this.to = state.to;
    const isNarrow = fullWidth < 560;
    this.laneLabel = (/** @type {Lane} */ lane) => isNarrow ? lane.name.replace(/ranks? /, "").replace(/ threads? /, ".") : lane.name;
    const digits = String(locations[locations.length - 1].rank).length;
    const letters = locations.length > data.timeline.most_lanes ? 7 + 2 * digits : 5 + digits;
    this.left = isNarrow ? 20 + 14 * digits : 12 + 7 * Math.max(letters, locationName(locations.length - 1).length);
    this.width = fullWidth - this.left;
    this.picture = pictures.forView(this.width);
    this.lanes = this.picture.chosenLanes();
    this.pitch = clamp(Math.floor(520 / this.lanes.length), 2, 36);
    this.laneHeight = this.pitch - (this.pitch >= 24 ? 8 : this.pitch >= 10 ? 2 : this.pitch >= 5 ? 1 : 0);
    this.laneOf = new Map(this.lanes.filter((lane) => lane.count === 1).map((lane) => [lane.first, this.lanes.indexOf(lane)]));

    const stacks = this.visibleStacks();
    this.phaseRows = Scene.rows(stacks, true).slice(0, 3);
    this.lanesTop = axisHeight + (this.phaseRows.length > 0 ? this.phaseRows.length * frameHeight + 5 : 0);
    this.lanesBottom = this.lanesTop + this.lanes.length * this.pitch;

    this.tracks = chosenCounter() && this.laneOf.size > 0 ? this.lanes.map((lane) => overlapping(lane.rates(state.counter), this.from, this.to)) : [];
    this.trackPitch = clamp(Math.floor(200 / this.lanes.length), 2, 40);
    this.tracksTop = this.lanesBottom + (chosenCounter() ? headingHeight : 0);

    const stackRows = state.stacks ? Scene.rows(stacks, false) : [];
    // Outer frames that never change make room for inner ones.
    while (stackRows.length > mostStackRows && stackRows[1].length === 1) stackRows.shift();
    this.hiddenStackRows = Math.max(0, stackRows.length - mostStackRows);
    this.stackRows = stackRows.slice(0, mostStackRows);
    this.stacksTop = this.tracksTop + this.tracks.length * this.trackPitch + (state.stacks ? headingHeight : 0);
    Scene.stackRoom = state.stacks ? Math.max(Scene.stackRoom, this.stackRows.length) : 0;
    this.height = this.stacksTop + Scene.stackRoom * frameHeight + 2;

    this.messages = this.picture.messages?.filter(({ begin, end, sender, receiver }) =>
      Math.max(begin, end) >= this.from && Math.min(begin, end) <= this.to && (this.laneOf.has(sender) || this.laneOf.has(receiver))) ?? null;
    // One that only passes through the view would show neither of its ends.
    this.arrows = state.messages && this.messages && this.messages.length <= mostArrows ?
      this.messages.filter(({ begin, end }) => begin >= this.from || end <= this.to) : [];
  }

  /** Of stacks that are shorter than a pixel, one stands for its neighbours. */
  visibleStacks() {
    const all = this.picture.stacks(state.thread) ?? [];
    const pixel = (this.to - this.from) / this.width;
    const stacks = [];
    for (let begin = Math.max(this.from, all[0]?.begin ?? this.to); begin < this.to;) {
      const stack = all[firstAfter(all, begin + pixel / 2)];
      if (!stack) break;
      stacks.push({ begin, end: begin = Math.max(stack.end, begin + pixel), frames: stack.frames });
    }
    return stacks;
  }

  /** @param {(TimeRange & {frames: Frame[]})[]} stacks @param {boolean} ofPhases */
  static rows(stacks, ofPhases) {
    const chosen = stacks.map((stack) => ({ ...stack, frames: stack.frames.filter((frame) => frame.isPhase === ofPhases) }));
    return Array.from({ length: largest(chosen.map((stack) => stack.frames.length)) }, (_, depth) => runsOf(chosen, (frames) => frames[depth]));
  }

  /** @param {number} time */
  x(time) { return this.left + (time - this.from) / (this.to - this.from) * this.width; }
  /** @param {number} x */
  time(x) { return this.from + (x - this.left) / this.width * (this.to - this.from); }
  /** @param {number} lane */
  y(lane) { return this.lanesTop + lane * this.pitch; }
  /**
   * The visible part's left edge and width.
   * @param {TimeRange} timeRange
   */
  extent({ begin, end }) {
    const [left, right] = [begin, end].map((time) => clamp(this.x(time), this.left, this.left + this.width));
    return [left, right - left];
  }
  /** @param {number} location */
  laneHolding(location) { return this.lanes.findIndex((lane) => lane.holds(location)); }

  /**
   * The ends of an arrow. That of a rank which is not shown lies beyond the first or the last lane.
   * @param {Message} message
   */
  line(message) {
    const middle = (/** @type {number} */ location) => {
      const lane = this.laneOf.get(location);
      return lane !== undefined ? this.y(lane) + this.laneHeight / 2 : location < state.first ? this.lanesTop - 3 : this.lanesBottom;
    };
    return [this.x(message.begin), middle(message.sender), this.x(message.end), middle(message.receiver)];
  }

  /**
   * Calls `add` with each pixel of a time range, and how much of it is covered.
   * @param {number} begin @param {number} end @param {(pixel: number, part: number) => void} add
   */
  cover(begin, end, add) {
    const left = Math.max(0, this.x(begin) - this.left);
    const right = Math.min(this.width, this.x(end) - this.left);
    for (let pixel = Math.floor(left); pixel < right; ++pixel) add(pixel, Math.min(right, pixel + 1) - Math.max(left, pixel));
  }
}
