
const timeline = new Timeline();

function connectTimeline() {
  const canvas = byId("timeline");
  const length = () => timeline.to - timeline.from;
  const redraw = () => timeline.zoom(1);
  byId("zoom-in").onclick = () => timeline.zoom(1 / 3);
  byId("zoom-out").onclick = () => timeline.zoom(3);
  byId("zoom-all").onclick = () => timeline.show(0, Timeline.steps);
  for (const id of ["show-messages", "show-path", "counter"]) byId(id).onchange = redraw;
  addEventListener("resize", redraw);
  canvas.addEventListener("wheel", (event) => {
    // With everything in view, a turn of the wheel downwards is meant for the page.
    if (event.deltaY > 0 && length() === Timeline.steps) return;
    event.preventDefault();
    timeline.zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 300))), timeline.time(event.offsetX));
  }, { passive: false });
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 0) timeline.show(timeline.from - event.movementX / timeline.width * length(), length());
    tooltip(event, event.buttons !== 0 ? "" : timeline.describe(event));
  };
  canvas.onkeydown = ({ key }) => {
    if (key === "+" || key === "-") timeline.zoom(key === "+" ? 1 / 2 : 2);
    if (key === "ArrowLeft" || key === "ArrowRight") timeline.show(timeline.from + length() / (key === "ArrowLeft" ? -5 : 5), length());
  };
}

function labelTimeline() {
  byId("counter").append(new Option("none", "-1"), ...data.timeline.counters.flatMap((name, column) => name ? [new Option(name, String(column))] : []));
  for (const [label, colour] of [["Computation", colours.computation], ["MPI", colours.mpi], ["OpenMP runtime", colours.openmp],
    ["Waiting for another", colours.waiting], ["Idle", colours.idle]]) {
    const swatch = element("i", "");
    swatch.style.background = colour;
    byId("legend").append(element("span", "", swatch, label));
  }
  const notes = ["Scroll to zoom, drag to move."];
  if (timeline.lanes.length < data.head.run.threads) notes.push(`${timeline.lanes.length} of ${put.count(data.head.run.threads)} threads are shown.`);
  if (timeline.lanes.some((lane) => lane.slices.some((slice) => slice > 0))) {
    notes.push("Short calls are sampled and leave gaps when enlarged; a report with --from and --to shows a stretch in full.");
  }
  const arrows = data.timeline.messages.length / 4;
  if (arrows < data.head.messages.count) notes.push(`${put.count(arrows)} of ${put.count(data.head.messages.count)} messages are drawn.`);
  byId("timeline-note").textContent = notes.join(" ");
}

connectTimeline();
labelTimeline();
{
  // MPI_Init can take longer than all the rest, so the view opens on what follows it.
  const { from_s, to_s } = data.head.efficiency;
  const { start, step } = data.timeline;
  timeline.show(to_s > from_s ? (from_s - start) / step : 0, to_s > from_s ? (to_s - from_s) / step : Timeline.steps);
}
