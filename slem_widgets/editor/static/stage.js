// The drawing: variables and arrows in Cytoscape, and their small print in a layer above it.

const BUSY_ARROWS = 24; // from here on, pointing at a variable fades all but its neighbours
const [MOUSE_REACH, FINGER_REACH] = [7, 22]; // pixels from an arrow or a centre that count as on it

class Stage {
  constructor(cy, surface) {
    this.cy = cy;
    this.surface = surface;
    this.items = new Map(); // variables, arrows, moderators' pointers and suggestions by id
    this.sketches = element("svg", { class: "slem-sketches" });
    this.band = element("svg", { class: "slem-sketches" });
    this.labels = element("div");
    this.notes = element("div");
    this.marks = element("div");
    this.print = new SmallPrint(this);
    this.layer = element("div", { class: "slem-layer", "aria-hidden": "true" });
    this.layer.append(this.sketches, this.marks, this.labels, this.notes, this.print.names, this.band);
    surface.append(this.layer);
    this.finger = false; // what last pressed was a finger, which needs larger targets
    this.largestZoom = 1.25;
    this.steered = false; // the user has zoomed or panned, so the view is theirs
    cy.renderer().forcedPixelRatio = Math.max(2, devicePixelRatio); // or its text is blurred
    cy.on("viewport resize", () => this.followViewport());
  }

  all(type) {
    return [...this.items.values()].filter((item) => item.type === type);
  }

  setScene(scene) {
    const before = this.items;
    this.marked = scene.marks;
    const joined = (type) => (arrow) => ({ ...arrow, type, id: arrowId(arrow.source, arrow.target) });
    const items = [
      ...scene.variables.map((variable) => ({ ...variable, type: "variable", id: variable.name })),
      ...scene.arrows.map(joined("arrow")),
      ...scene.pointers.map((each) => ({ ...each, type: "pointer", id: arrowId(each.source, each.target, each.by) })),
      ...scene.suggestions.map(joined("suggestion")),
    ];
    this.items = new Map(items.map((item) => [item.id, item]));
    this.cy.batch(() => {
      const gone = (drawn) => (this.items.get(drawn.id())?.type ?? "suggestion") === "suggestion";
      this.cy.elements().filter(gone).remove();
      for (const variable of this.all("variable")) this.placeVariable(variable);
      for (const arrow of this.all("arrow")) this.placeArrow(arrow);
    });
    const shifted = this.all("variable").filter(
      ({ id, x, y }) => before.get(id)?.x !== x || before.get(id)?.y !== y,
    );
    if (shifted.length > 1) this.steered = false;
    const added = shifted.some(({ id }) => !before.has(id));
    if (!this.steered && (shifted.length > 1 || added || !this.allInView())) this.fit();
    else if (added) this.reveal(shifted[0]);
  }

  placeVariable({ id, text, width, height, x, y }) {
    const node = this.cy.getElementById(id);
    const data = { text, width, height };
    if (node.empty()) this.cy.add({ group: "nodes", data: { id, ...data }, position: { x, y } });
    else if (id !== this.carried) node.position({ x, y });
  }

  placeArrow({ id, source, target, width, label, points }) {
    let edge = this.cy.getElementById(id);
    if (edge.empty()) edge = this.cy.add({ group: "edges", data: { id, source, target, width, head: 1 } });
    if (edge.data("width") !== width || edge.data("label") !== label) edge.data({ width, label });
    if (source === this.carried || target === this.carried) return;
    const route = routeStyle(points, this.items.get(source), this.items.get(target));
    if (edge.scratch("route") !== JSON.stringify(route)) {
      edge.scratch("route", JSON.stringify(route)).style(route);
    }
  }

  // Sets classes and labels. A slider move that changes only numbers skips this.
  dress({ doing, loop, chosen, pointed }) {
    const notes = new Map(doing.notes.map((note) => [note.name, note]));
    const isSet = (name) => notes.get(name)?.kind === "set";
    const loopArrows = loop.map((name, i) => [name, loop[(i + 1) % loop.length]]);
    const looped = new Set([...loop, ...loopArrows.map((pair) => arrowId(...pair))]);
    const near = loop.length ? looped : this.neighbourhood(pointed, chosen);
    const [labels, pointers] = [[], []];
    this.cy.batch(() => {
      for (const item of this.items.values()) {
        const cut = item.type === "arrow" && isSet(item.target);
        const flags = {
          cut,
          set: isSet(item.id),
          noted: item.type === "variable" && (notes.has(item.id) || item.note !== ""),
          loop: looped.has(item.id),
          chosen: item.id === chosen?.id,
          pointed: item.id === pointed?.id,
          faded: near !== null && !near.has(item.id),
          near: item.type === "arrow" && near?.has(item.id),
        };
        const classes = [...(item.classes ?? []), ...Object.keys(flags).filter((f) => flags[f])];
        const drawn = this.cy.getElementById(item.id);
        if (drawn.nonempty() && drawn.scratch("classes") !== classes.join()) {
          drawn.scratch("classes", classes.join()).classes(classes);
        }
        if (item.type === "pointer" && ![item.source, item.target, item.by].includes(this.carried)) {
          pointers.push(sketch(item.points, ["pointer", ...classes].join(" ")));
        }
        item.shown = item.type === "suggestion" ? "+ add" : cut ? "✂" : item.label;
        const spot = item.spot ?? (item.points && halfway(item.points));
        if (item.shown && ![item.source, item.target].includes(this.carried)) {
          const crowded = item.spot ? [] : ["crowded"];
          labels.push(tag(item.shown, spot, ["slem-label", item.type, ...classes, ...crowded]));
        }
      }
    });
    const sketches = this.all("suggestion").map(({ points, directed }) =>
      sketch(points, "suggestion").slice(0, directed ? 2 : 1),
    );
    for (const [source, target] of loopArrows) {
      const ends = [this.items.get(source), this.items.get(target)];
      if (this.items.get(arrowId(source, target))?.type === "arrow" || ends.includes(undefined)) continue;
      const points = arc(...ends, 0.22);
      sketches.push(sketch(points, "refused"));
      labels.push(tag("✕ loop", halfway(points), ["slem-label", "refused"]));
    }
    this.sketches.replaceChildren(...pointers.flat(), ...sketches.flat());
    this.labels.replaceChildren(...labels);
    this.writeNotes(doing);
    this.print.update();
  }

  writeNotes(doing) {
    const notes = new Map(doing.notes.map((note) => [note.name, note]));
    const tags = this.all("variable").flatMap((variable) => {
      const note = notes.get(variable.id);
      const text = note?.text ?? variable.note;
      if (!text) return [];
      const node = this.cy.getElementById(variable.id);
      const { x, y } = node.position();
      const classes = ["slem-node-note", note?.kind ?? "role"];
      if (note && doing.stale && note.kind !== "set") classes.push("stale");
      if (node.hasClass("faded")) classes.push("faded");
      const made = tag(text, [x, y + variable.height / 2 - 10], classes);
      made.dataset.variable = variable.id;
      return [made];
    });
    this.notes.replaceChildren(...tags);
    this.print.copyNotes();
    this.print.hideCutNotes();
  }

  neighbourhood(pointed, chosen) {
    const arrows = this.all("arrow");
    // With a variable chosen, the rest stay clear: any of them may be the arrow's target.
    if (arrows.length < BUSY_ARROWS || chosen || pointed?.type !== "variable") return null;
    const own = arrows.filter(({ source, target }) => source === pointed.id || target === pointed.id);
    return new Set([pointed.id, ...own.flatMap(({ id, source, target }) => [id, source, target])]);
  }

  // While a variable is dragged its arrows run straight. Python routes them again on release.
  carry(variable, position) {
    this.carried = variable.id;
    const node = this.cy.getElementById(variable.id).position(position);
    node.connectedEdges().forEach((edge) => {
      if (edge.scratch("route")) edge.scratch("route", null).removeStyle();
    });
  }

  stretchBand(source, end) {
    const points = source && arc(source, { width: 0, height: 0, ...end }, 0);
    this.band.replaceChildren(...(points ? sketch(points, "band") : []));
  }

  pointOf(event) {
    const [frame, pan, zoom] = [this.surface.getBoundingClientRect(), this.cy.pan(), this.cy.zoom()];
    return {
      x: (event.clientX - frame.left - pan.x) / zoom,
      y: (event.clientY - frame.top - pan.y) / zoom,
    };
  }

  variableAt(point, except) {
    const hit = (variable) => variable.id !== except?.id && depthIn(variable, point) > -3;
    const found = this.all("variable").findLast(hit) ?? this.print.at(point) ?? this.underFinger(point);
    return found && found.id !== except?.id ? found : null;
  }

  // However small a variable is drawn, its target is as large as a fingertip.
  underFinger(point) {
    const gap = ({ x, y }) => Math.max(Math.abs(x - point.x), Math.abs(y - point.y));
    const near = this.all("variable").filter((variable) => this.finger && gap(variable) <= this.reach);
    return near.sort((a, b) => gap(a) - gap(b))[0];
  }

  get reach() {
    return (this.finger ? FINGER_REACH : MOUSE_REACH) / this.cy.zoom();
  }

  get typeSize() {
    return parseFloat(getComputedStyle(this.surface).fontSize);
  }

  itemAt(point) {
    let [nearest, gap] = [this.variableAt(point), this.reach];
    if (nearest) return nearest;
    for (const item of this.items.values()) {
      if (!item.points) continue;
      const [x, y] = (item.shown && item.spot) || [Infinity, Infinity];
      if (depthIn({ x, y, width: 36, height: 14 }, point) > 0) return item;
      const distance = distanceToLine(point, item.points);
      if (distance < gap) [nearest, gap] = [item, distance];
    }
    return nearest;
  }

  // The arrow that a variable would moderate if a drag from it ended here.
  arrowFor(variable, point) {
    const item = this.itemAt(point);
    return item?.type === "arrow" && ![item.source, item.target].includes(variable.id) ? item : null;
  }

  bounds() {
    const items = [...this.items.values()];
    const bends = [...items, ...(this.marked ?? [])].flatMap(({ points }) => points ?? []).map(([x, y]) => ({ x, y, width: 0, height: 0 }));
    const labels = items
      .filter(({ label, spot }) => label && spot)
      .map(({ label, spot: [x, y] }) => ({ x, y, width: 0.5 * LABEL_SIZE * label.length, height: LABEL_SIZE }));
    return boundsOf([...this.all("variable"), ...bends, ...labels]);
  }

  allInView({ x1, y1, x2, y2 } = this.bounds()) {
    const view = this.cy.extent();
    return x1 >= view.x1 && y1 >= view.y1 && x2 <= view.x2 && y2 <= view.y2;
  }

  get room() {
    return [this.cy.width() - 14, this.cy.height() - 14];
  }

  fit() {
    this.cy.resize();
    const { x1, y1, x2, y2 } = this.bounds();
    const room = [this.room[0] / (x2 - x1), this.room[1] / (y2 - y1)];
    this.steered = false;
    if (room[0] > 0) this.lookAt((x1 + x2) / 2, (y1 + y2) / 2, Math.min(this.largestZoom, ...room));
  }

  lookAt(x, y, zoom) {
    const pan = { x: this.cy.width() / 2 - zoom * x, y: this.cy.height() / 2 - zoom * y };
    this.cy.viewport({ zoom, pan });
  }

  reveal(item, zoom = this.cy.zoom()) {
    const [x, y] = item.points ? (item.spot ?? halfway(item.points)) : [item.x, item.y];
    if (zoom === this.cy.zoom() && this.allInView({ x1: x, y1: y, x2: x, y2: y })) return;
    this.steered = true;
    this.lookAt(x, y, zoom);
  }

  zoomBy(factor, position) {
    const view = this.cy.extent();
    position ??= { x: (view.x1 + view.x2) / 2, y: (view.y1 + view.y2) / 2 };
    this.steered = true;
    this.cy.zoom({ level: Math.min(3, Math.max(0.05, this.cy.zoom() * factor)), position });
  }

  followViewport() {
    const [{ x, y }, zoom] = [this.cy.pan(), this.cy.zoom()];
    this.layer.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    this.layer.style.setProperty("--slem-zoom", zoom);
    this.print.update();
  }
}

function tag(text, [x, y], classes) {
  const made = element("span", { class: classes.join(" "), style: `left:${x}px;top:${y}px` }, text);
  return Object.assign(made, { spot: [x, y] });
}

// A line that is no arrow of the DAG: a moderator's pointer, or an arrow that is suggested,
// refused or being drawn.
function sketch(points, kind) {
  const [x, y] = points.at(-1);
  const [fromX, fromY] = points.findLast(([a, b]) => Math.hypot(a - x, b - y) > 6) ?? points[0];
  const turn = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  const transform = `translate(${x} ${y}) rotate(${turn})`;
  return [
    element("path", { class: kind, d: `M${points.join("L")}` }),
    element("polygon", { class: kind, points: "1,0 -9,4.5 -9,-4.5", transform }),
  ];
}
