
/**
 * A list of tree nodes as a tree. The roots' parent is null.
 * @param {Entry[]} nodes
 */
function childrenByParent(nodes) {
  /** @type {Map<number|null, Entry[]>} */
  const children = new Map();
  for (const node of nodes) children.get(node.parent)?.push(node) ?? children.set(node.parent, [node]);
  return children;
}

/** The call tree, with a button for each node. A click enlarges a node, and a second one leads to its source. */
class FlameGraph {
  static rowHeight = 20;
  nodes = data.tables.top_down.rows;
  byId = new Map(this.nodes.map((node) => [node.id, node]));
  children = childrenByParent(this.nodes);
  activities = new Map(data.tables.regions.rows.map((region) => [region.name, region.activity]));
  root = {
    id: null, name: "all", time_s: sum(this.children.get(null)?.map((node) => node.time_s) ?? []),
    waiting_s: sum(this.children.get(null)?.map((node) => node.waiting_s) ?? []),
  };
  /** @type {Map<Entry, HTMLElement>} */
  buttons = new Map();

  constructor() {
    byId("flame-section").hidden = this.nodes.length === 0;
    addView(["flame", "search"], () => this.show());
  }

  /** @param {Entry} node @returns {Entry} */
  parentOf(node) { return this.byId.get(node.parent) ?? this.root; }

  show() {
    const box = byId("flame");
    const hadFocus = box.contains(document.activeElement);
    const enlarged = this.byId.get(state.flame) ?? this.root;
    const path = [enlarged];
    while (path[0] !== this.root) path.unshift(this.parentOf(path[0]));
    const pixel = 1 / widthFor("flame");
    this.buttons.clear();
    let deepest = 0;
    /** @param {Entry} node @param {number} depth @param {number} left @param {number} width @returns {void} */
    const place = (node, depth, left, width) => {
      const made = this.button(node, node === enlarged);
      Object.assign(made.style, { top: depth * FlameGraph.rowHeight + "px", left: 100 * left + "%", width: 100 * width + "%" });
      made.classList.toggle("narrow", width < 24 * pixel);
      deepest = Math.max(deepest, depth);
      if (depth + 1 < path.length) return place(path[depth + 1], depth + 1, 0, 1);
      for (const child of this.children.get(node.id) ?? []) {
        const share = child.time_s / enlarged.time_s;
        if (share >= 2 * pixel) place(child, depth + 1, left, share);
        left += share;
      }
    };
    place(this.root, 0, 0, 1);
    box.replaceChildren(...this.buttons.values());
    box.style.height = (deepest + 1) * FlameGraph.rowHeight + "px";
    if (hadFocus) this.buttons.get(enlarged)?.focus({ preventScroll: true });
  }

  /** @param {Entry} node @param {boolean} isEnlarged */
  button(node, isEnlarged) {
    const leads = isEnlarged && node !== this.root;
    const made = button(matchesSearch(node.name) ? "" : "dim", () => leads ? showSubject(`top_down:${this.nodes.indexOf(node)}`) : navigate({ flame: node.id ?? -1 }),
      withoutParameters(node.name));
    this.buttons.set(node, made);
    made.tabIndex = isEnlarged ? 0 : -1;
    const activity = this.activities.get(node.name) ?? "computation";
    const [fill, edge] = [themeColour(activity) + "80", 100 * (1 - (node.waiting_s ?? 0) / node.time_s) + "%"];
    made.style.background = activity === "computation" ? "var(--frame)" : `linear-gradient(to right, ${fill} ${edge}, ${themeColour("waiting")}80 ${edge})`;
    const text = `${node.name}\n${put.duration(node.time_s)}, ${put.percent(node.time_s / this.root.time_s)} of all` +
      (node.waiting_s > 0 ? `; ${put.duration(node.waiting_s)} of it is waiting` : "");
    made.setAttribute("aria-label", text);
    made.onmousemove = (event) => tooltip(event, text + (leads ? "\nClick for its source" : ""));
    made.onmouseleave = made.onmousedown = (event) => tooltip(event, "");
    const siblings = this.children.get(node.parent) ?? [];
    const go = (/** @type {Entry|undefined} */ other) => moveFocusTo(other && this.buttons.get(other));
    made.onkeydown = (event) => onKey(event, {
      ArrowUp: () => go(this.parentOf(node)), ArrowDown: () => go(this.children.get(node.id)?.find((child) => this.buttons.has(child))),
      ArrowLeft: () => go(siblings[siblings.indexOf(node) - 1]), ArrowRight: () => go(siblings[siblings.indexOf(node) + 1]),
    });
    return made;
  }
}
