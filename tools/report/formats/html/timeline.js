
/** Intervals in the order of time, in the timeline's steps. */
class Intervals {
  /** @param {number[]} packed The gap before each, its length, and what it is. */
  constructor(packed) {
    this.size = packed.length / 3;
    this.begin = new Float64Array(this.size);
    this.end = new Float64Array(this.size);
    this.what = new Float64Array(this.size);
    for (let index = 0, time = 0; index < this.size; ++index) {
      this.begin[index] = time += packed[3 * index];
      this.end[index] = time += packed[3 * index + 1];
      this.what[index] = packed[3 * index + 2];
    }
  }

  /**
   * The first that ends after `time`.
   * @param {number} time
   */
  after(time) {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.end[middle] > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /**
   * The one that holds `time`, or -1.
   * @param {number} time
   */
  at(time) {
    const index = this.after(time);
    return index < this.size && this.begin[index] <= time ? index : -1;
  }
}

const palette = [colours.computation, colours.mpi, colours.openmp, colours.idle, colours.tracer, colours.waiting];
const channels = palette.map((colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)));
const [idleColour, waitingColour] = [colours.idle, colours.waiting].map((colour) => palette.indexOf(colour));

class Timeline {
  static steps = 1e8;
  static axis = 24;
  // More arrows than this hide what is behind them.
  static mostArrows = 600;

  from = 0;
  to = Timeline.steps;
  width = 1;
  height = 1;
  pitch = 1;
  scheduled = false;

  constructor() {
    this.lanes = data.timeline.lanes.map((lane) => ({
      ...lane, states: new Intervals(lane.intervals), waiting: new Intervals(lane.waits), rates: lane.counters.map(Timeline.rates),
    }));
    this.laneOf = new Map(this.lanes.map((lane, index) => [lane.location, index]));
    this.path = new Intervals(data.timeline.path);
    this.left = 16 + 7 * Math.max(...this.lanes.map((lane) => lane.name.length));
  }

  /**
   * A counter's increase per second between its readings.
   * @param {number[]} packed
   */
  static rates(packed) {
    const triples = [];
    for (let index = 0; index < packed.length; index += 2) {
      const counted = index > 0 && packed[index] > 0;
      triples.push(...(counted ? [0, packed[index], packed[index + 1] / packed[index] / data.timeline.step] : [packed[index], 0, 0]));
    }
    return new Intervals(triples);
  }

  /** @param {number} time */
  x(time) { return this.left + (time - this.from) / (this.to - this.from) * this.width; }
  /** @param {number} x */
  time(x) { return this.from + (x - this.left) / this.width * (this.to - this.from); }
  /** @param {number} lane */
  y(lane) { return Timeline.axis + lane * this.pitch; }
  /** @param {number} time */
  seconds(time) { return data.timeline.start + time * data.timeline.step; }
  /** The chosen counter's column, or -1. */
  counter() { return Number(input("counter").value); }

  /** @param {number} from @param {number} length */
  show(from, length) {
    length = Math.min(Math.max(length, 50), Timeline.steps);
    this.from = Math.min(Math.max(from, 0), Timeline.steps - length);
    this.to = this.from + length;
    if (!this.scheduled) requestAnimationFrame(() => this.draw());
    this.scheduled = true;
  }

  /** @param {number} factor @param {number} pivot */
  zoom(factor, pivot = (this.from + this.to) / 2) {
    this.show(pivot - (pivot - this.from) * factor, (this.to - this.from) * factor);
  }

  draw() {
    this.scheduled = false;
    this.width = Math.max(100, (byId("legend").clientWidth) - this.left);
    this.height = Math.min(30, Math.max(3, Math.floor(420 / this.lanes.length)));
    const track = this.counter() < 0 ? 0 : Math.max(4, Math.round(this.height * 0.7));
    this.pitch = this.height + track + (this.height > 8 ? 4 : this.height > 3 ? 1 : 0);
    const pen = freshCanvas("timeline", this.left + this.width, this.y(this.lanes.length));
    this.drawAxes(pen);
    pen.beginPath();
    pen.rect(this.left, 0, this.width, this.y(this.lanes.length));
    pen.clip();
    this.drawStates(pen);
    if (track > 0) this.drawRates(pen, track);
    if (input("show-path").checked) this.drawPath(pen);
    const crowded = input("show-messages").checked && !this.drawMessages(pen);
    byId("view").textContent = `${put.duration((this.to - this.from) * data.timeline.step)} shown` + (crowded ? "; zoom in to see messages" : "");
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxes(pen) {
    pen.fillStyle = "#5f6c7b";
    for (let lane = 0; lane < this.lanes.length; lane += Math.ceil(14 / this.pitch)) {
      pen.fillText(this.lanes[lane].name, 0, this.y(lane) + this.height / 2);
    }
    const rough = (this.to - this.from) * data.timeline.step * 110 / this.width;
    const decade = 10 ** Math.floor(Math.log10(rough));
    const tick = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
    const digits = Math.min(12, Math.max(0, -Math.floor(Math.log10(tick) + 1e-9)));
    for (let count = Math.ceil(this.seconds(this.from) / tick); count * tick < this.seconds(this.to); ++count) {
      const x = this.x((count * tick - data.timeline.start) / data.timeline.step);
      pen.fillRect(x, 4, 1, Timeline.axis - 6);
      pen.fillText((count * tick).toFixed(digits) + " s", x + 4, 10);
    }
  }

  /**
   * Calls `add` with each pixel that an interval touches, and the share of the pixel that it covers.
   * @param {Intervals} intervals @param {(pixel: number, share: number, what: number) => void} add
   */
  cover(intervals, add, leastLength = 0) {
    for (let index = intervals.after(this.from); index < intervals.size && intervals.begin[index] < this.to; ++index) {
      const begin = Math.max(0, this.x(intervals.begin[index]) - this.left);
      const end = Math.min(this.width, this.x(Math.max(intervals.end[index], intervals.begin[index] + leastLength)) - this.left);
      for (let pixel = Math.floor(begin); pixel < end; ++pixel) {
        add(pixel, Math.min(end, pixel + 1) - Math.max(begin, pixel), intervals.what[index]);
      }
    }
  }

  /**
   * The share of each colour in each pixel of a lane. In a sampled lane, short intervals stand for the gaps around them.
   * @param {Timeline["lanes"][0]} lane
   */
  shares(lane) {
    const shares = new Float32Array(this.width * palette.length);
    const waiting = new Float32Array(this.width);
    const scale = this.width / (this.to - this.from);
    const [stateSlice, waitSlice] = lane.slices.map((slice) => slice * scale < 4 ? slice : 0);
    this.cover(lane.states, (pixel, share, row) => {
      shares[pixel * palette.length + data.timeline.activities[row]] += share;
    }, stateSlice);
    this.cover(lane.waiting, (pixel, share, kind) => { if (kind !== data.timeline.idle_wait) waiting[pixel] += share; }, waitSlice);
    for (let pixel = 0, at = 0; pixel < this.width; ++pixel, at += palette.length) {
      const blocked = shares[at + 1] + shares[at + 2];
      const moved = Math.min(waiting[pixel], blocked);
      for (const colour of [1, 2]) shares[at + colour] *= blocked > 0 ? 1 - moved / blocked : 0;
      shares[at + waitingColour] = moved;
    }
    return shares;
  }

  /**
   * A pixel with several activities gets the blend of their colours.
   * @param {CanvasRenderingContext2D} pen
   */
  drawStates(pen) {
    const image = new ImageData(this.width, this.lanes.length);
    this.lanes.forEach((lane, index) => {
      const shares = this.shares(lane);
      for (let pixel = 0; pixel < this.width; ++pixel) {
        let [red, green, blue, total] = [0, 0, 0, 0];
        for (let colour = 0; colour < palette.length; ++colour) {
          const share = shares[pixel * palette.length + colour];
          red += share * channels[colour][0];
          green += share * channels[colour][1];
          blue += share * channels[colour][2];
          total += share;
        }
        if (total > 0) image.data.set([red / total, green / total, blue / total, 255], 4 * (index * this.width + pixel));
      }
    });
    const strips = Object.assign(document.createElement("canvas"), { width: this.width, height: this.lanes.length });
    strips.getContext("2d")?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.fillStyle = "#fff";
    this.lanes.forEach((lane, index) => {
      pen.drawImage(strips, 0, index, this.width, 1, this.left, this.y(index), this.width, this.height);
      if (this.height >= 14) this.drawNames(pen, lane.states, this.y(index));
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {Intervals} states @param {number} y */
  drawNames(pen, states, y) {
    for (let index = states.after(this.from); index < states.size && states.begin[index] < this.to; ++index) {
      const x = Math.max(this.left, this.x(states.begin[index]));
      const room = Math.min(this.left + this.width, this.x(states.end[index])) - x;
      if (room < 70 || data.timeline.activities[states.what[index]] === idleColour) continue;
      const [name, letters] = [Timeline.nameOf(states.what[index]), Math.floor((room - 10) / 7)];
      pen.fillText(name.length > letters ? name.slice(0, letters - 1) + "\u2026" : name, x + 5, y + this.height / 2, room - 10);
    }
  }

  /** @param {number} row */
  static nameOf(row) { return data.timeline.names.rows[row] ?? "(a minor call or stretch)"; }

  /**
   * All tracks share one scale, which the highest hundredth of the rates may exceed.
   * @param {CanvasRenderingContext2D} pen @param {number} track
   */
  drawRates(pen, track) {
    const rates = this.lanes.map((lane) => {
      const pixels = new Float32Array(this.width);
      this.cover(lane.rates[this.counter()], (pixel, share, rate) => { pixels[pixel] += share * rate; });
      return pixels;
    });
    const highest = Math.max(...rates.map((pixels) => pixels.slice().sort()[Math.floor(this.width * 0.99)])) || 1;
    pen.fillStyle = "#c98a1e";
    rates.forEach((pixels, lane) => {
      const base = this.y(lane) + this.height + track;
      pen.beginPath();
      pen.moveTo(this.left, base);
      pixels.forEach((rate, pixel) => pen.lineTo(this.left + pixel + 0.5, base - (track - 1) * Math.min(1, rate / highest)));
      pen.lineTo(this.left + this.width, base);
      pen.fill();
    });
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawPath(pen) {
    pen.fillStyle = "#111";
    this.cover(this.path, (pixel, share, location) => {
      const lane = this.laneOf.get(location);
      pen.globalAlpha = share;
      if (lane !== undefined) pen.fillRect(this.left + pixel, this.y(lane), 1, Math.max(2, this.height / 6));
    });
    pen.globalAlpha = 1;
  }

  /**
   * False if there are too many in view.
   * @param {CanvasRenderingContext2D} pen
   */
  drawMessages(pen) {
    const packed = data.timeline.messages;
    const middle = (/** @type {number} */ location) => this.y(this.laneOf.get(location) ?? 0) + this.height / 2;
    pen.beginPath();
    for (let at = 0, count = 0; at < packed.length; at += 4) {
      const [sent, received] = [packed[at], packed[at] + packed[at + 1]];
      if (received < this.from || sent > this.to) continue;
      if (++count > Timeline.mostArrows) return false;
      pen.moveTo(this.x(sent), middle(packed[at + 2]));
      pen.lineTo(this.x(received), middle(packed[at + 3]));
      pen.arc(this.x(received), middle(packed[at + 3]), 1.3, 0, 2 * Math.PI);
    }
    pen.strokeStyle = "#101820b0";
    pen.stroke();
    return true;
  }

  /** @param {MouseEvent} event */
  describe(event) {
    const lane = this.lanes[Math.floor((event.offsetY - Timeline.axis) / this.pitch)];
    const time = this.time(event.offsetX);
    if (!lane || time < this.from) return "";
    const lines = [`${lane.name} at ${this.seconds(time).toFixed(6)} s`];
    const length = (/** @type {Intervals} */ of, /** @type {number} */ index) => put.duration((of.end[index] - of.begin[index]) * data.timeline.step);
    const [state, wait, rates] = [lane.states.at(time), lane.waiting.at(time), lane.rates[this.counter()]];
    if (state >= 0) lines.push(`${Timeline.nameOf(lane.states.what[state])}: ${length(lane.states, state)}`);
    if (wait >= 0) lines.push(`Waiting for ${data.timeline.awaited[lane.waiting.what[wait]]}: ${length(lane.waiting, wait)}`);
    const counter = data.timeline.counters[this.counter()];
    if (rates && rates.at(time) >= 0) lines.push(`${counter}: ${counterFormat(counter)(rates.what[rates.at(time)])} a second`);
    return lines.join("\n");
  }
}
