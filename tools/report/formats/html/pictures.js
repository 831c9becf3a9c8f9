
// The timeline's data. timeline/picture.hpp defines its form.

/**
 * @typedef {{from: number, to: number, is_exact: boolean, counters: number[], messages: string|null,
 *            lanes: {first: number, count: number, pieces: string, counters: string[]}[],
 *            stacks: {location: number, pieces: string}[], frames: any[][]}} PackedPicture
 * @typedef {{begin: number, end: number}} TimeRange
 * @typedef {TimeRange & {row: number, spans: number, colour: number, waited: number, kind: number, awaited: number,
 *                      bytes: number, shares: number[]|null}} Piece
 *   One call or stretch of computation. If it has `shares` by colour, it stands for several, of which `row` is the longest.
 * @typedef {TimeRange & {sender: number, receiver: number, tag: number, bytes: number}} Message
 * @typedef {{name: string, file: string, line: number, colour: number, isPhase: boolean}} Frame
 */

const colourNames = data.timeline.colours;
const waitingColour = colourNames.indexOf("waiting");

/** Reads what PackedNumbers wrote. */
class Unpacker {
  static digits = new Uint8Array(128).map((_, code) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".indexOf(String.fromCharCode(code)));
  static bits = new Uint32Array(1);
  static floats = new Float32Array(Unpacker.bits.buffer);
  at = 0;

  /** @param {string} text */
  constructor(text) { this.text = text; }

  next() {
    for (let number = 0, weight = 1; ; weight *= 32) {
      const digit = Unpacker.digits[this.text.charCodeAt(this.at++)] ?? 0;
      number += (digit & 31) * weight;
      if (digit < 32) return number;
    }
  }

  signed() {
    const number = this.next();
    return number % 2 === 0 ? number / 2 : -(number + 1) / 2;
  }

  float() {
    Unpacker.bits[0] = this.next();
    return Unpacker.floats[0];
  }

  /** @template T @param {string} text @param {(numbers: Unpacker) => T} read */
  static list(text, read) {
    const items = [];
    for (const numbers = new Unpacker(text); numbers.at < text.length;) items.push(read(numbers));
    return items;
  }

  /**
   * Items that follow each other without gaps.
   * @template T @param {string} text @param {(numbers: Unpacker, begin: number, end: number) => T} read
   */
  static sequence(text, read) {
    let time = 0;
    return Unpacker.list(text, (numbers) => {
      const begin = numbers.at === 0 ? numbers.next() : time;
      time = begin + numbers.next();
      return read(numbers, begin, time);
    });
  }
}

/** @param {Unpacker} numbers @param {number} begin @param {number} end @returns {Piece} */
function readPiece(numbers, begin, end) {
  /** @type {Piece} */
  const piece = { begin, end, row: 0, spans: 1, colour: -1, waited: 0, kind: 0, awaited: -1, bytes: 0, shares: null };
  const header = numbers.next();
  if (header === 0) piece.spans = numbers.next();
  piece.row = numbers.next();
  if (header === 0) {
    const mask = numbers.next();
    piece.shares = colourNames.map((_, colour) => mask >> colour & 1 ? numbers.next() / 10000 : 0);
    return piece;
  }
  piece.colour = header % 16 - 1;
  if (header & 16) [piece.waited, piece.kind, piece.awaited] = [numbers.next(), numbers.next(), numbers.next()];
  if (header & 32) piece.bytes = numbers.next();
  return piece;
}

/**
 * The index of the first that ends after `time`.
 * @param {TimeRange[]} sorted @param {number} time
 */
function firstAfter(sorted, time) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @template {TimeRange} T @param {T[]} sorted @param {number} from @param {number} to */
const overlapping = (sorted, from, to) => sorted.slice(firstAfter(sorted, from), firstAfter(sorted, to) + 1).filter((item) => item.begin < to);
/** @template {TimeRange} T @param {T[]} sorted @param {number} time @returns {T|undefined} */
const itemAt = (sorted, time) => overlapping(sorted, time, time + 1e-3)[0];

/**
 * Calls `add` with each colour of a piece, its time range, and its share of that.
 * @param {Piece} piece @param {(colour: number, begin: number, end: number, share: number) => void} add
 */
function forEachColour(piece, add) {
  if (piece.shares) return piece.shares.forEach((share, colour) => { if (share > 0) add(colour, piece.begin, piece.end, share); });
  if (piece.waited > 0) add(waitingColour, piece.begin, piece.begin + piece.waited, 1);
  add(piece.colour, piece.begin + piece.waited, piece.end, 1);
}

const locations = Unpacker.list(data.timeline.locations, (numbers) => ({ rank: numbers.next(), thread: numbers.next(), end: numbers.next() }));
const criticalPath = (() => {
  let time = 0;
  return Unpacker.list(data.timeline.critical_path, (numbers) => ({ begin: time += numbers.next(), end: time += numbers.next(), location: numbers.next() }));
})();

/** @param {number} first @param {number} count */
function locationName(first, count = 1) {
  const [one, last] = [locations[first], locations[first + count - 1]];
  if (one.rank !== last.rank) return `ranks ${one.rank}-${last.rank}`;
  if (count > 1) return `rank ${one.rank} threads ${one.thread}-${last.thread}`;
  return locations.length === data.head.run.ranks ? `rank ${one.rank}` : `rank ${one.rank} thread ${one.thread}`;
}

/** One line of the timeline: a location, or the average of several. */
class Lane {
  /** @type {Piece[]|undefined} */
  #pieces;

  /** @param {PackedPicture["lanes"][0]} packed @param {number[]} counterColumns */
  constructor(packed, counterColumns) {
    this.packed = packed;
    this.counterColumns = counterColumns;
    this.first = packed.first;
    this.count = packed.count;
    this.name = locationName(this.first, this.count);
  }

  get pieces() { return this.#pieces ??= Unpacker.sequence(this.packed.pieces, readPiece); }

  /** @param {number} location */
  holds(location) { return location >= this.first && location < this.first + this.count; }

  /**
   * A counter's increase in a second.
   * @param {number} column
   */
  rates(column) {
    return Unpacker.sequence(this.packed.counters[this.counterColumns.indexOf(column)] ?? "", (numbers, begin, end) =>
      ({ begin, end, rate: numbers.float() / (end - begin) * data.timeline.ticks_per_second }));
  }
}

class Picture {
  /** @type {Message[]|undefined} */
  #messages;
  /** @type {Map<number, (TimeRange & {frames: Frame[]})[]>} */
  #stacks = new Map();

  /** @param {PackedPicture} packed */
  constructor(packed) {
    this.packed = packed;
    this.lanes = packed.lanes.map((lane) => new Lane(lane, packed.counters));
  }

  /** Null if there were too many to send. */
  get messages() {
    if (this.packed.messages === null) return null;
    let begin = 0;
    return this.#messages ??= Unpacker.list(this.packed.messages, (numbers) => ({
      begin: begin += numbers.signed(), end: begin + numbers.signed(),
      sender: numbers.next(), receiver: numbers.next(), tag: numbers.next(), bytes: numbers.next(),
    }));
  }

  /**
   * The outermost frame is first. Undefined if the picture has none for this location.
   * @param {number} location
   */
  stacks(location) {
    const packed = this.packed.stacks.find((stacks) => stacks.location === location);
    if (packed && !this.#stacks.has(location)) {
      /** @type {Frame[][]} */
      const paths = [[]];
      for (const [parent, name, file, line, colour, isPhase] of this.packed.frames) paths.push([...paths[parent + 1], { name, file, line, colour, isPhase }]);
      this.#stacks.set(location, Unpacker.sequence(packed.pieces, (numbers, begin, end) => ({ begin, end, frames: paths[numbers.next()] })));
    }
    return this.#stacks.get(location);
  }

  /** Its lanes for the locations that the user chose. */
  chosenLanes() {
    return this.lanes.filter((lane) => (lane.first < state.end && lane.first + lane.count > state.first) || lane.holds(state.pinned));
  }

  coversView() {
    const lanes = this.chosenLanes();
    return this.packed.from <= state.from && this.packed.to >= state.to && (state.pinned < 0 || lanes.some((lane) => lane.holds(state.pinned))) &&
      sum(lanes.map((lane) => Math.max(0, Math.min(state.end, lane.first + lane.count) - Math.max(state.first, lane.first)))) === state.end - state.first;
  }
}

/** Chooses among the pictures that came with the page, and gets better ones from `rankscope view`. */
class Pictures {
  held = data.pictures.map((packed) => new Picture(packed));
  /** @type {Picture|null} */
  fetched = null;
  answered = "";
  isAsking = false;
  problem = "";

  /** @param {number} columns */
  forView(columns) {
    if (data.is_served) this.fetch(columns);
    if (this.fetched?.coversView() && this.fetched.chosenLanes().length > 0) return this.fetched;
    const length = (/** @type {Picture} */ picture) => picture.packed.to - picture.packed.from;
    const hasStacks = (/** @type {Picture} */ picture) => Number(picture.packed.stacks.some((stacks) => stacks.location === state.thread));
    return this.held.slice(1).filter((picture) => picture.coversView())
      .sort((a, b) => hasStacks(b) - hasStacks(a) || length(a) - length(b))[0] ?? this.held[0];
  }

  /**
   * One request at a time, so that a drag does not queue up work.
   * @param {number} columns
   */
  async fetch(columns) {
    const { from, to, first, end, pinned, counter, thread } = state;
    const request = { from, to, first, end, columns: Math.min(columns, 8192), stacks: thread, ...pinned >= 0 && { pinned }, ...chosenCounter() && { counter } };
    if (this.isAsking || JSON.stringify(request) === this.answered) return;
    this.isAsking = true;
    try {
      this.fetched = new Picture(await ask("picture", request));
      this.problem = "";
    } catch (error) {
      this.problem = /** @type {Error} */ (error).message;
    }
    this.answered = JSON.stringify(request);
    this.isAsking = false;
    refresh("from");
  }
}

const pictures = new Pictures();
const chosenCounter = () => data.timeline.counters.find((counter) => counter.column === state.counter);
