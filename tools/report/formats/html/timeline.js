
/** The timeline's canvas, and what the mouse, the keys and the buttons do to it. */
class Timeline {
  canvas = byId("timeline");
  scene = new Scene(widthFor("timeline"));
  /** @type {{x: number, time: number, selects: boolean, hasMoved: boolean}|null} */
  drag = null;

  constructor() {
    addView(["from", "to", "first", "end", "pinned", "thread", "time", "since", "until", "messages", "path", "stacks", "counter", "search", "subject", "occurrence"],
      () => this.show());
    this.connectControls();
    this.connectPointer();
    this.canvas.onkeydown = (event) => this.press(event);
  }

  show() {
    const scene = this.scene = new Scene(widthFor("timeline"));
    const painter = new Painter(scene);
    painter.paint();
    this.canvas.setAttribute("aria-busy", String(pictures.isAsking));
    showDetails(scene);
    showSource();
    for (const key of /** @type {const} */ (["messages", "path", "stacks"])) input("show-" + key).checked = state[key];
    input("counter").value = String(chosenCounter() ? state.counter : -1);
    byId("all-lanes").hidden = state.end - state.first === locations.length;
    byId("view").textContent = `${put.ticks(state.to - state.from)} shown`;
    byId("legend").replaceChildren(...[...painter.used].sort().map((colour) => {
      const swatch = element("i", "");
      swatch.style.background = `var(--${colourNames[colour]})`;
      return element("span", "", swatch, colourLabels[colourNames[colour]]);
    }));
    this.explain(painter);
  }

  /**
   * Says what the picture leaves out, and how to get it.
   * @param {Painter} painter
   */
  explain({ scene, widestSummary }) {
    const isGrouped = scene.lanes.some((lane) => lane.count > 1);
    const isCrowded = state.messages && data.head.messages.count > 0 && (scene.messages === null || scene.messages.length > mostArrows);
    byId("drawn").textContent = isGrouped ? `Each line is the average of ${counted(scene.lanes[0].count, "thread")}; click one to open it.` :
      !isCrowded ? "" : scene.messages ? `Zoom in to see the ${put.count(scene.messages.length)} messages.` :
        data.is_served ? "Zoom in to see messages." : "This file has messages only around the longest waits and calls.";
    const lacksDetail = !data.is_served && (widestSummary > 6 || (isGrouped && state.end - state.first < locations.length));
    byId("timeline-note").hidden = !lacksDetail && !pictures.problem;
    const [from, to] = [state.from, state.to].map((time) => moment(time, (state.to - state.from) / 100));
    byId("timeline-note").replaceChildren(...pictures.problem ? [pictures.problem] : [
      "Here this file has only each activity's share of the time. For every event, run ", command("view"),
      ...isGrouped ? [] : [" or ", command("report", `--from ${from} --to ${to} -o part.html`)]]);
  }

  /** @param {number} factor @param {number} [pivot] */
  zoom(factor, pivot = state.time >= state.from && state.time <= state.to ? state.time : (state.from + state.to) / 2) {
    update({ from: pivot - (pivot - state.from) * factor, to: pivot + (state.to - pivot) * factor });
  }

  /** @param {number} ticks */
  move(ticks) { update({ from: state.from + ticks, to: state.to + ticks }); }

  showAll() { navigate({ from: data.timeline.from, to: data.timeline.to }); }

  connectControls() {
    byId("zoom-in").onclick = () => this.zoom(1 / 3);
    byId("zoom-out").onclick = () => this.zoom(3);
    byId("zoom-all").onclick = () => this.showAll();
    byId("all-lanes").onclick = () => navigate({ first: 0, end: locations.length });
    byId("select-view").onclick = () => update({ since: state.from, until: state.to });
    for (const key of ["messages", "path", "stacks"]) byId("show-" + key).onchange = () => update({ [key]: input("show-" + key).checked });
    byId("counter").append(new Option("none", "-1"), ...data.timeline.counters.map(({ name, column }) => new Option(name, String(column))));
    byId("counter").onchange = () => update({ counter: Number(input("counter").value) });
    for (const [id, isOfUse] of Object.entries({ "counter": data.timeline.counters.length, "show-path": criticalPath.length, "show-messages": data.head.messages.count })) {
      /** @type {HTMLElement} */ (byId(id).parentElement).hidden = !isOfUse;
    }
  }

  connectPointer() {
    const { canvas } = this;
    // A plain turn of the wheel is the page's. Browsers report a pinch as one with Ctrl.
    canvas.addEventListener("wheel", (event) => {
      const isSideways = event.shiftKey || Math.abs(event.deltaX) > 2 * Math.abs(event.deltaY);
      if (!event.ctrlKey && !event.metaKey && !isSideways) return;
      event.preventDefault();
      const pixels = (isSideways ? event.deltaX || event.deltaY : event.deltaY) * (event.deltaMode === 0 ? 1 : 40);
      if (isSideways) this.move(pixels / this.scene.width * (state.to - state.from));
      else this.zoom(Math.exp(clamp(pixels / 200, -1, 1)), this.scene.time(event.offsetX));
    }, { passive: false });
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.drag = { x: event.offsetX, time: this.scene.time(event.offsetX), selects: event.shiftKey || event.offsetY < axisHeight, hasMoved: false };
    };
    canvas.onpointermove = (event) => {
      const { drag, scene } = this;
      tooltip(event, drag ? "" : describePoint(scene, event.offsetX, event.offsetY).join("\n"));
      if (!drag || (!drag.hasMoved && Math.abs(event.offsetX - drag.x) < 4)) return;
      drag.hasMoved = true;
      const time = scene.time(event.offsetX);
      if (!drag.selects) return this.move(drag.time - time + scene.from - state.from);
      const [since, until] = [Math.min(time, drag.time), Math.max(time, drag.time)].map((end) => clamp(end, state.from, state.to));
      update({ since, until });
    };
    canvas.onpointerup = (event) => {
      if (this.drag && !this.drag.hasMoved) this.click(event.offsetX, event.offsetY);
      this.drag = null;
    };
    canvas.onpointercancel = () => { this.drag = null; };
    canvas.ondblclick = (event) => {
      const run = frameAt(this.scene, event.offsetX, event.offsetY);
      if (run) navigate(viewAround(run.begin, run.end));
      else this.open();
    };
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    const { scene } = this;
    const lane = scene.lanes[Math.floor((y - scene.lanesTop) / scene.pitch)];
    const run = frameAt(scene, x, y);
    if (run?.frame.line) navigate({ subject: `line:${run.frame.line}:${run.frame.file}`, time: -1, place: 0 });
    if (!lane) return;
    if (lane.count > 1) this.openLane(lane);
    else update({ thread: lane.first, time: x < scene.left ? -1 : Math.floor(scene.time(x)), place: 0 });
  }

  /** @param {Lane} lane */
  openLane(lane) {
    const count = Math.max(lane.count, data.timeline.locations_per_block);
    const first = clamp(lane.first - Math.floor((count - lane.count) / 2), 0, locations.length - count);
    navigate({ first, end: first + count, thread: lane.first, time: -1 });
  }

  /** Zooms to the selection, or opens its line of several ranks. */
  open() {
    const selected = selectedPiece(this.scene);
    if (selected && selected.lane.count > 1) this.openLane(selected.lane);
    else if (selected) navigate(viewAround(selected.piece.begin, selected.piece.end));
  }

  /**
   * Moves the selection.
   * @param {number} lanes @param {number} pieces
   */
  step(lanes, pieces) {
    const { scene } = this;
    const isInView = state.time >= state.from && state.time <= state.to;
    const lane = scene.lanes[clamp(scene.laneHolding(state.thread) + (isInView ? lanes : 0), 0, scene.lanes.length - 1)];
    let time = isInView ? state.time : Math.floor((state.from + state.to) / 2);
    const piece = itemAt(lane.pieces, time);
    if (isInView && pieces !== 0) {
      const pixel = Math.ceil((state.to - state.from) / scene.width);
      time = !piece ? time + 10 * pieces * pixel : pieces > 0 ? piece.end : piece.begin - 1;
      time = clamp(time, data.timeline.from, data.timeline.to - 1);
    }
    if (time < state.from || time >= state.to) this.move(time - (state.from + state.to) / 2);
    update({ thread: lane.first, time, place: 0 });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const fifth = (state.to - state.from) / 5;
    onKey(event, {
      "+": () => this.zoom(1 / 2), "=": () => this.zoom(1 / 2), "-": () => this.zoom(2), "Home": () => this.showAll(),
      "ShiftArrowLeft": () => this.move(-fifth), "ShiftArrowRight": () => this.move(fifth),
      "ArrowLeft": () => this.step(0, -1), "ArrowRight": () => this.step(0, 1), "ArrowUp": () => this.step(-1, 0), "ArrowDown": () => this.step(1, 0),
      "Enter": () => this.open(), "Escape": () => update({ time: -1, since: 0, until: 0 }),
      "n": () => stepOccurrence(1), "p": () => stepOccurrence(-1),
    });
  }
}

/** @param {number} begin @param {number} end */
const viewAround = (begin, end) => ({ from: Math.max(data.timeline.from, begin - (end - begin)), to: Math.min(data.timeline.to, end + (end - begin) / 2) });

/**
 * The lanes in which to show a location. They are those of the close-ups in page_timeline.cpp.
 * @param {number} location
 */
function lanesAround(location) {
  const { few_locations: few, locations_per_block: block } = data.timeline;
  const first = locations.length <= few ? 0 : location - location % block;
  return { first, end: locations.length <= few ? locations.length : first + block, thread: location };
}

const hasTimeline = data.timeline.spans > 0 && data.head.run.mode !== "profile";
/** @type {Timeline|null} */
let timeline = null;

function startTimeline() {
  byId("timeline-body").hidden = !hasTimeline;
  byId("no-timeline").hidden = hasTimeline;
  byId("no-timeline").textContent = data.head.run.mode === "profile" ?
    'This run has only a profile. For a timeline, run it again with mode = "trace".' : "There are no events in this time range.";
  if (hasTimeline) timeline = new Timeline();
}
