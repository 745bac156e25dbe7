// One view of the editor: what is chosen and pointed at, and the requests that go to Python.

class Editor {
  constructor(model, el, cy) {
    this.model = model;
    this.box = el.closest(".slem-editor");
    this.chosen = this.pointed = null;
    this.added = null; // the arrow just drawn, until the hand moves on
    this.keyboard = false;
    this.movesInFlight = 0;
    this.probe = makeProbe();
    this.surface = element("div", {
      class: "slem-surface",
      tabindex: 0,
      role: "application",
      "aria-roledescription": "graph editor",
      "aria-description": KEYS,
    });
    this.stage = new Stage(cy, this.surface);
    this.toolbar = new Toolbar(this);
    this.footer = new Footer(this);
    this.palette = new Palette(this);
    const parts = [this.toolbar.element, this.palette.element, this.surface, this.footer.element];
    el.setAttribute("data-lm-suppress-shortcuts", "true"); // or typing would run Jupyter's keys
    el.classList.add("slem-controller");
    el.append(...parts, this.probe);
    listenToPointer(this);
    listenToKeys(this);
    this.restyle();
    this.resize();
    this.redraw();
    const toPlace = model.get("columns").some((name) => !this.stage.items.has(name));
    this.palette.show(toPlace && !this.scene.arrows.length);
    this.watcher = new ResizeObserver(() => this.resize());
    this.watcher.observe(this.surface);
    // No event reliably marks the moment at which a new theme's colours apply.
    this.themeCheck = setInterval(() => this.restyle(), 400);
    this.handlers = {
      "change:scene": () => this.redraw(),
      "change:lit_mark": () => drawMarks(this),
      "change:doing": () => this.followSlider(),
      "change:problem": () => this.dress(),
      "change:columns": () => this.palette.update(),
      "change:pending": () => this.footer.update(),
      "change:unusable": () => this.palette.update(),
      "change:presentation": () => this.resize(),
      "msg:custom": ({ answered, picture }) => (picture ? this.save(picture) : this.settle(answered)),
    };
    for (const [event, handle] of Object.entries(this.handlers)) model.on(event, handle);
  }

  // The defaults hold until an inactive editor first draws.
  get scene() {
    const empty = { variables: [], arrows: [], pointers: [], suggestions: [], marks: [], key: [] };
    return { ...empty, ...this.model.get("scene") };
  }

  get doing() {
    return { notes: [], ...this.model.get("doing") };
  }

  get problem() {
    return { text: "", loop: [], ...this.model.get("problem") };
  }

  request(action, ...details) {
    this.model.send({ action, arguments: details });
  }

  redraw() {
    const { scene, stage } = this;
    // A whole drawing that arrives, as from a draft, needs the room that the list takes.
    const arriving = scene.variables.filter(({ name }) => !stage.items.has(name));
    if (arriving.length > 1 && scene.arrows.length) this.palette.show(false);
    stage.setScene(scene);
    drawMarks(this);
    const current = (item) => {
      const now = stage.items.get(item?.id);
      return now && now.type === item.type ? now : null;
    };
    [this.chosen, this.pointed] = [current(this.chosen), current(this.pointed)];
    const size = `${scene.variables.length} variables and ${scene.arrows.length} arrows`;
    this.surface.setAttribute("aria-label", `Causal graph with ${size}`);
    this.toolbar.update(scene);
    this.palette.update();
    this.dress();
  }

  dress() {
    const { doing, chosen, pointed } = this;
    this.noted = notedVariables(doing);
    this.stage.dress({ doing, chosen, pointed, loop: this.problem.loop });
    const aiming = chosen?.type === "variable" && pointed?.type === "variable" && chosen !== pointed;
    this.stage.stretchBand(aiming ? chosen : null, pointed);
    this.footer.update();
  }

  followSlider() {
    if (this.noted === notedVariables(this.doing)) this.stage.writeNotes(this.doing);
    else this.dress();
  }

  // Python has answered. If it refused, or changed nothing, the screen must go back to its graph.
  settle(action) {
    if (action === "move" && this.movesInFlight > 0 && --this.movesInFlight === 0) this.putDown();
    if (action === "set_type" || action === "set_unit") {
      this.footer.built = null;
      this.footer.update();
    }
  }

  restyle() {
    const swatches = swatchColours(this.probe);
    if (swatches.join() === this.styled) return;
    this.styled = swatches.join();
    this.stage.cy.style().fromJson(stylesheet(readColours(swatches))).update();
  }

  resize() {
    const large = this.model.get("presentation") || document.fullscreenElement === this.box;
    this.stage.largestZoom = large ? Math.max(2, this.stage.typeSize / 10) : 1.25;
    this.restyle(); // a theme may have changed while the editor was hidden
    this.stage.cy.resize();
    if (!this.stage.steered) this.stage.fit();
    this.footer.update(); // in full screen it takes over the text of a refusal
  }

  point(item) {
    if (item === this.pointed) return;
    this.pointed = item;
    if (item && item.id !== this.added?.target) this.added = null;
    this.dress();
  }

  pick(item) {
    const { chosen, problem } = this;
    if (problem.text || problem.loop.length) this.request("dismiss");
    if (item?.directed) return this.edit("add_arrow", item.source, item.target);
    if (chosen?.type === "variable" && item?.type === "variable" && item.id !== chosen.id) {
      return this.connect(chosen, item);
    }
    this.chosen = item && item.id !== chosen?.id ? (this.stage.items.get(item.id) ?? null) : null;
    this.dress();
  }

  connect(source, target) {
    const existing = this.stage.items.get(arrowId(source.id, target.id));
    if (existing?.type !== "arrow") return this.edit("add_arrow", source.id, target.id);
    [this.chosen, this.pointed] = [existing, null];
    this.dress();
  }

  remove(item) {
    if (item.type === "variable") this.edit("remove_variable", item.id);
    if (item.type === "arrow") this.edit("remove_arrow", item.source, item.target);
    if (item.type === "pointer") this.edit("moderate", item.source, item.target, item.by, false);
  }

  moderate(arrow, name) {
    this.edit("moderate", arrow.source, arrow.target, name, true);
  }

  reverse(arrow) {
    this.edit("reverse_arrow", arrow.source, arrow.target);
  }

  edit(action, ...names) {
    this.request(action, ...names);
    const [source, target, by] = names;
    this.added = ["add_arrow", "moderate"].includes(action) ? { source, target, by } : null;
    this.chosen = this.pointed = null;
    this.dress();
  }

  move(variable, { x, y }) {
    this.stage.carry(variable, { x, y });
    this.movesInFlight += 1;
    this.request("move", variable.id, Math.round(x), Math.round(y));
    this.dress();
  }

  putDown() {
    this.stage.carried = undefined;
    this.redraw();
  }

  find(name) {
    const variable = this.stage.items.get(name);
    this.stage.reveal(variable, Math.max(this.stage.cy.zoom(), 0.8));
    this.surface.focus({ preventScroll: true });
    this.keyboard = true;
    this.point(variable);
  }

  toggleFullScreen() {
    this.stage.steered = false;
    if (document.fullscreenElement) document.exitFullscreen();
    else this.box.requestFullscreen();
  }

  download() {
    this.downloading = true; // other views of this editor hear the reply too
    this.request("picture");
  }

  save(picture) {
    if (this.downloading) downloadPicture(picture);
    this.downloading = false;
  }

  close() {
    this.watcher.disconnect();
    clearInterval(this.themeCheck);
    for (const [event, handle] of Object.entries(this.handlers)) this.model.off(event, handle);
    this.stage.cy.destroy(); // ipycytoscape leaves it running
  }
}

function notedVariables(doing) {
  return JSON.stringify(doing.notes.map(({ name, kind }) => [name, kind === "set"]));
}

function render({ model, el }) {
  let editor, timer;
  // ipycytoscape starts Cytoscape only once it is on the page, and tells no one.
  const start = (delay) => {
    const cy = el.closest(".slem-editor")?.querySelector(".custom-widget")?._cyreg?.cy;
    if (cy) editor = new Editor(model, el, cy);
    else timer = setTimeout(start, delay, Math.min(1.3 * delay, 250));
  };
  start(8);
  return () => {
    clearTimeout(timer);
    editor?.close();
  };
}
