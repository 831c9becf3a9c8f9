
/** Who sends to whom, as a heat map and as a list of the busiest pairs. */
class Matrix {
  static margin = 52;
  cell = 1;
  /** The chosen cell's row and column. */
  chosen = [0, 0];

  constructor() {
    const all = data.head.messages;
    const width = data.matrix.ranks_per_cell;
    byId("matrix-note").textContent = `${counted(all.count, "message")}, ${put.bytes(all.bytes)}` + (width > 1 ? `; ${width} ranks to a row` : "");
    byId("matrix-measure").onchange = () => update({ measure: input("matrix-measure").value });
    const canvas = byId("matrix");
    canvas.onmousemove = (event) => {
      const cell = [event.offsetY, event.offsetX].map((offset) => Math.floor((offset - Matrix.margin) / this.cell));
      tooltip(event, cell.every((index) => index >= 0 && index < data.matrix.side) ? this.describe(cell) : "");
    };
    canvas.onclick = (event) => this.choose([event.offsetY, event.offsetX].map((offset) => Math.floor((offset - Matrix.margin) / this.cell)));
    const move = (/** @type {number} */ down, /** @type {number} */ right) => () => this.choose([this.chosen[0] + down, this.chosen[1] + right]);
    canvas.onkeydown = (event) => onKey(event, { ArrowUp: move(-1, 0), ArrowDown: move(1, 0), ArrowLeft: move(0, -1), ArrowRight: move(0, 1) });
    addView(["measure"], () => this.show());
  }

  /** @returns {"bytes"|"count"} */
  get measure() { return state.measure === "count" ? "count" : "bytes"; }

  show() {
    input("matrix-measure").value = this.measure;
    const cellOf = (/** @type {Entry} */ link) => [link.sender, link.receiver].map((rank) => Math.floor(rank / data.matrix.ranks_per_cell));
    const links = data.matrix.busiest[this.measure];
    byId("busiest").replaceChildren(...links.map((link) => element("li", "",
      button("link", () => this.choose(cellOf(link)), `${link.sender} \u2192 ${link.receiver}`), ` ${put.bytes(link.bytes)} in ${counted(link.count, "message")}`)));
    this.choose(links.length > 0 ? cellOf(links[0]) : [0, 0]);
  }

  /** @param {number[]} cell */
  describe([from, to]) {
    const { side, ranks_per_cell: width, count, bytes } = data.matrix;
    const ranks = (/** @type {number} */ index) => width === 1 ? `rank ${index}` : `ranks ${index * width}-${Math.min((index + 1) * width, data.head.run.ranks) - 1}`;
    return `From ${ranks(from)} to ${ranks(to)}: ${put.bytes(bytes[from * side + to])} in ${counted(count[from * side + to], "message")}`;
  }

  /** @param {number[]} cell */
  choose(cell) {
    this.chosen = cell.map((index) => clamp(index, 0, data.matrix.side - 1));
    byId("matrix-reading").textContent = this.describe(this.chosen);
    this.paint();
  }

  /** The shades span the pairs that communicate, so that small differences between them show. */
  paint() {
    const { side, ranks_per_cell: width, count } = data.matrix;
    const { margin } = Matrix;
    const values = data.matrix[this.measure];
    const most = largest(values);
    const least = most - largest(values.filter((_, index) => count[index] > 0).map((value) => most - value));
    const cell = this.cell = Math.max(1, Math.min(64, Math.floor(Math.min(384, widthFor("matrix") - margin - 96) / side)));
    const edge = margin + cell * side;
    const pen = freshCanvas("matrix", edge + 96, Math.max(edge, margin + 128) + 4);
    const isDark = document.documentElement.dataset.theme === "dark";
    const shade = (/** @type {number} */ share) => `hsl(215 65% ${isDark ? 28 + 52 * share : 84 - 60 * share}%)`;
    const [gap, empty] = [cell > 8 ? 1 : 0, themeColour("page")];
    values.forEach((value, index) => {
      pen.fillStyle = count[index] === 0 ? empty : shade(most > least ? (value - least) / (most - least) : 1);
      pen.fillRect(margin + (index % side) * cell, margin + Math.floor(index / side) * cell, cell - gap, cell - gap);
    });
    pen.strokeStyle = themeColour("waiting");
    pen.lineWidth = 2;
    pen.strokeRect(margin + this.chosen[1] * cell - 1, margin + this.chosen[0] * cell - 1, cell - gap + 2, cell - gap + 2);
    const scale = most > least ? 128 : 12;
    for (let y = 0; y < scale; ++y) {
      pen.fillStyle = shade(most > least ? 1 - y / scale : 1);
      pen.fillRect(edge + 12, margin + y, 12, 1);
    }
    const format = this.measure === "bytes" ? put.bytes : put.number;
    pen.fillStyle = themeColour("muted");
    pen.fillText(format(most), edge + 30, margin + 6);
    if (most > least) pen.fillText(format(least), edge + 30, margin + scale - 6);
    pen.textAlign = "center";
    for (let index = 0; index < side; index += 2 ** Math.max(0, Math.ceil(Math.log2(36 / cell)))) {
      pen.fillText(String(index * width), margin + (index + 0.5) * cell, margin - 12);
      pen.fillText(String(index * width), margin - 18, margin + (index + 0.5) * cell);
    }
    pen.fillText("receiver", (margin + edge) / 2, margin - 34);
    pen.rotate(-Math.PI / 2);
    pen.fillText("sender", -(margin + edge) / 2, 8);
  }
}
