
/** A bar for each step of the main loop, or in a long run for the mean of neighbouring steps. */
class StepChart {
  static left = 64;
  static height = 120;
  spans = data.tables.step_times.rows;
  lengths = this.spans.map((span) => (span.to_s - span.from_s) / span.count);
  chosen = -1;
  barWidth = 1;

  constructor() {
    const { count, median_s, ends_at } = data.head.steps;
    byId("steps-section").hidden = false;
    byId("steps-note").textContent = `${counted(count, "step")} with a median of ${put.duration(median_s)}. ` +
      `Each ends with ${ends_at.name}${ends_at.line ? " @" + placeLabel(ends_at) : ""}.`;
    const canvas = byId("steps");
    canvas.onmousemove = (event) => this.choose(Math.floor((event.offsetX - StepChart.left) / this.barWidth));
    canvas.onclick = () => this.open();
    canvas.onkeydown = (event) => onKey(event, {
      ArrowLeft: () => this.choose(this.chosen - 1), ArrowRight: () => this.choose(this.chosen + 1),
      Home: () => this.choose(0), End: () => this.choose(Infinity), Enter: () => this.open(),
    });
    addView([], () => this.paint());
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = clamp(index, 0, this.spans.length - 1);
    const { count, from_s } = this.spans[this.chosen];
    const first = 1 + sum(this.spans.slice(0, this.chosen).map((span) => span.count));
    byId("steps-reading").textContent = `${count > 1 ? `Steps ${put.count(first)} to ${put.count(first + count - 1)}` : `Step ${put.count(first)}`}, ` +
      `at ${put.duration(from_s)}: ${put.duration(this.lengths[this.chosen])}${count > 1 ? " each" : ""}`;
    this.paint();
  }

  open() {
    const span = this.spans[this.chosen];
    if (span && hasTimeline) goToTimeline({ from: toTicks(span.from_s), to: toTicks(span.to_s) });
  }

  paint() {
    const { left, height } = StepChart;
    const width = widthFor("steps");
    const pen = freshCanvas("steps", width, height + 26);
    const step = roundStep(largest(this.lengths) / 4 || 1);
    const top = Math.max(1, Math.ceil(largest(this.lengths) / step)) * step;
    const y = (/** @type {number} */ length) => 8 + height * (1 - length / top);
    const [muted, line, bar, ink] = ["muted", "faint", "mpi", "ink"].map(themeColour);
    for (let level = 0; level * step <= top * 1.001; ++level) {
      pen.fillStyle = line;
      pen.fillRect(left, y(level * step), width - left, 1);
      pen.fillStyle = muted;
      pen.fillText(put.duration(level * step), 0, y(level * step));
    }
    this.barWidth = (width - left) / this.spans.length;
    pen.fillText("step 1", left, height + 19);
    pen.textAlign = "right";
    pen.fillText(put.count(data.head.steps.count), width, height + 19);
    this.lengths.forEach((length, index) => {
      const [from, to] = [index, index + 1].map((edge) => Math.floor(left + edge * this.barWidth));
      pen.fillStyle = index === this.chosen ? ink : bar;
      pen.fillRect(from, y(length), Math.max(1, to - from - (this.barWidth > 4 ? 1 : 0)), y(0) - y(length));
    });
  }
}

/** Both axes are logarithmic. A point's area is its time. */
function showRoofline() {
  const { ceilings, note } = data.head.roofline;
  /** @type {Entry[]} */
  const points = data.head.roofline.points.filter((/** @type {Entry} */ point) => point.intensity > 0 && point.gflops > 0);
  byId("roofline-note").textContent = note;
  const [width, height, left, bottom] = [widthFor("roofline"), 320, 46, 282];
  const pen = freshCanvas("roofline", width, height);
  const roofs = [["gflops_single", "single precision"], ["gflops", "double precision"], ["gflops_scalar", "scalar"]]
    .map(([key, label]) => ({ label, gflops: ceilings?.[key] })).filter(({ gflops }) => gflops > 0);
  /** @param {number[]} values */
  const decades = (values) => values.length === 0 ? [-1, 1] : [Math.floor(Math.log10(Math.min(...values) / 1.5)), Math.ceil(Math.log10(Math.max(...values) * 1.5))];
  const [xLeast, xMost] = decades([...points.map((point) => point.intensity), ...roofs.map((roof) => roof.gflops / ceilings.gb_per_s)]);
  const [yLeast, yMost] = decades([...points, ...roofs].map((point) => point.gflops));
  const x = (/** @type {number} */ value) => left + (Math.log10(value) - xLeast) / (xMost - xLeast) * (width - left - 14);
  const y = (/** @type {number} */ value) => bottom - (Math.log10(value) - yLeast) / (yMost - yLeast) * (bottom - 22);
  const [muted, faint, ink, fill] = ["muted", "line", "ink", "computation"].map(themeColour);
  /** @param {string} text @param {number} atX @param {number} atY @param {CanvasTextAlign} align */
  const write = (text, atX, atY, align, colour = muted) => Object.assign(pen, { textAlign: align, fillStyle: colour }).fillText(text, atX, atY);
  for (let decade = xLeast; decade <= xMost; ++decade) {
    pen.fillStyle = faint;
    pen.fillRect(x(10 ** decade), 22, 1, bottom - 22);
    write(String(Number(`1e${decade}`)), x(10 ** decade), bottom + 11, "center");
  }
  for (let decade = yLeast; decade <= yMost; ++decade) {
    pen.fillStyle = faint;
    pen.fillRect(left, y(10 ** decade), width - left - 14, 1);
    write(String(Number(`1e${decade}`)), left - 6, y(10 ** decade), "right");
  }
  write("GFLOP/s for each thread", 0, 8, "left");
  write("floating-point operations for each byte", (left + width) / 2, height - 9, "center");
  pen.strokeStyle = ink;
  for (const { label, gflops } of roofs) {
    const start = Math.max(10 ** xLeast, 10 ** yLeast / ceilings.gb_per_s);
    pen.beginPath();
    pen.moveTo(x(start), y(start * ceilings.gb_per_s));
    pen.lineTo(x(gflops / ceilings.gb_per_s), y(gflops));
    pen.lineTo(x(10 ** xMost), y(gflops));
    pen.stroke();
    write(label, width - 16, y(gflops) - 7, "right");
  }
  const longest = largest(points.map((point) => point.time_s));
  const radius = (/** @type {Entry} */ point) => 3 + 7 * Math.sqrt(point.time_s / longest);
  for (const point of points) {
    pen.beginPath();
    pen.arc(x(point.intensity), y(point.gflops), radius(point), 0, 2 * Math.PI);
    pen.fillStyle = fill + "c0";
    pen.fill();
  }
  for (const point of points.slice(0, 3)) write(point.name.slice(0, 24), x(point.intensity), y(point.gflops) + radius(point) + 8, "center", ink);
  byId("roofline").onmousemove = (event) => {
    const point = points.find((other) => Math.hypot(x(other.intensity) - event.offsetX, y(other.gflops) - event.offsetY) < radius(other) + 2);
    tooltip(event, point ? `${point.name}\n${put.number(point.gflops)} GFLOP/s at ${put.number(point.intensity)} for each byte, for ${put.duration(point.time_s)}` : "");
  };
}

function startCharts() {
  if (data.head.steps && data.tables.step_times.size > 0) new StepChart();
  byId("roofline-section").hidden = !data.head.roofline;
  byId("limits").hidden = !data.head.roofline && !data.tables.verdicts?.size;
  if (!data.head.roofline) return;
  data.tables.roofline = { size: data.head.roofline.points.length, rows: data.head.roofline.points };
  addView([], showRoofline);
}
