// The toolbar above the graph, and the footer that explains or edits what is under the hand.

const KINDS = { cont: "continuous", bin: "binary", cat: "categorical" };
const KEYS =
  "← → variables, ↑ ↓ their arrows, Enter selects (a second variable draws an arrow), " +
  "Delete, R reverses, Shift+arrows move, A adds.";

class Toolbar {
  constructor(editor) {
    const { stage } = editor;
    const ask = (action) => () => editor.request(action);
    this.add = button("+ Variables", "Add or find variables", () => editor.palette.toggle());
    this.undo = button(icon("undo"), "Undo", ask("undo"));
    this.redo = button(icon("redo"), "Redo", ask("redo"));
    this.paths = button("Paths", "Show causal and biasing paths", () =>
      editor.request("show_paths", !editor.scene.paths),
    );
    this.picture = button(icon("download"), "Download as PNG", () => editor.download());
    // In large type the layout leaves room for the names to grow.
    const tidy = () => editor.request("tidy", stage.room.map((side) => (side * NAME_SIZE) / stage.typeSize));
    const fit = button(icon("fit"), "Fit the graph in view", () => stage.fit());
    fit.classList.add("slem-fit");
    this.element = element(
      "div",
      { class: "slem-toolbar", role: "group", "aria-label": "Graph tools" },
      this.add,
      this.undo,
      this.redo,
      button("Tidy", "Tidy the layout", tidy),
      this.paths,
      element(
        "span",
        { class: "slem-viewing" },
        button(icon("zoomOut"), "Zoom out", () => stage.zoomBy(1 / 1.35)),
        button(icon("zoomIn"), "Zoom in", () => stage.zoomBy(1.35)),
        fit,
        document.fullscreenEnabled &&
          button(icon("expand"), "Full screen", () => editor.toggleFullScreen()),
        this.picture,
      ),
    );
  }

  update(scene) {
    // Unlike `disabled`, this keeps the keyboard's place when the last step has been undone.
    this.undo.setAttribute("aria-disabled", !scene.can_undo);
    this.redo.setAttribute("aria-disabled", !scene.can_redo);
    this.paths.setAttribute("aria-pressed", Boolean(scene.paths));
    this.picture.disabled = !scene.variables.length;
  }
}

class Footer {
  constructor(editor) {
    this.editor = editor;
    this.actions = element("div", { class: "slem-inspector" });
    this.message = element("div", { class: "slem-message", role: "status" });
    const line = element("div", { class: "slem-message-line" }, this.message);
    this.element = element("div", { class: "slem-footer" }, this.actions, line);
  }

  update() {
    const { chosen, scene } = this.editor;
    // Controls are rebuilt only when they differ, so that an open list stays open.
    const { id, type, kind, unit, classes } = chosen ?? {};
    const own = type === "variable" ? [id, kind, unit, classes] : (id ?? scene.key);
    const wanted = JSON.stringify([own, scene.paths, scene.asked]);
    if (wanted !== this.built) {
      const focused = [...this.actions.querySelectorAll("*")].indexOf(document.activeElement);
      this.built = wanted;
      if (focused >= 0) document.activeElement.blur(); // which sends a unit that is being typed
      this.actions.replaceChildren(...(chosen ? this.controls(chosen) : this.legend()));
      if (focused >= 0) {
        const same = chosen && this.actions.querySelectorAll("*")[focused];
        (same || this.editor.surface).focus({ preventScroll: true });
      }
    }
    const [text, tone] = this.sentence();
    if (this.message.textContent !== text) this.message.textContent = text;
    this.message.dataset.tone = tone ?? "";
  }

  legend() {
    const { key, paths, asked } = this.editor.scene;
    const entries = key.map(({ part, words, line }) =>
      element("span", {}, line && element("svg", { class: `slem-key ${part}` }, ...sketch([[0, 6], [19, 6]])), words),
    );
    if (paths) entries.push(asked ? "✓ adjusted for" : "Choose a treatment and an outcome first.");
    return entries;
  }

  controls(item) {
    const { editor } = this;
    const remove = () => editor.remove(item);
    if (item.type === "suggestion") {
      const ways = [[item.source, item.target], [item.target, item.source]];
      return ways.map((way) => button(way.join(" → "), `Draw ${way.join(" → ")}`, () => editor.edit("add_arrow", ...way)));
    }
    if (item.type === "arrow") {
      const reverse = button("Reverse", "Reverse arrow", () => editor.reverse(item));
      return [reverse, button("Delete", "Delete arrow", remove), ...this.moderatorList(item)];
    }
    if (item.type === "pointer") return [button("Delete", "Delete moderator", remove)];
    const controls = [];
    const setting = (action, read) => ({ target }) => editor.request(action, item.id, target[read]);
    if (item.kind in KINDS) {
      const options = Object.entries(KINDS).map(([value, word]) =>
        element("option", { value, selected: value === item.kind }, word),
      );
      const onchange = setting("set_type", "value");
      controls.push(element("select", { "aria-label": "Type of variable", onchange }, ...options));
    }
    if (["cont", "time"].includes(item.kind)) {
      const field = { type: "text", "aria-label": "Unit", placeholder: "unit", value: item.unit };
      controls.push(element("input", { ...field, onchange: setting("set_unit", "value") }));
    }
    if (item.kind && editor.scene.paths && editor.scene.asked && !item.classes.includes("asked")) {
      const checked = item.classes.includes("adjusted");
      const box = element("input", { type: "checkbox", checked, onchange: setting("adjust", "checked") });
      controls.push(element("label", {}, box, "Adjust for"));
    }
    return [...controls, button("Remove", "Remove variable", remove)];
  }

  moderatorList(arrow) {
    const { editor } = this;
    const taken = (name) => [arrow.source, arrow.target].includes(name) || editor.stage.items.has(arrowId(arrow.source, arrow.target, name));
    const names = editor.scene.variables.map(({ name }) => name).filter((name) => !taken(name));
    const options = ["Moderated by…", ...names].map((text) => element("option", {}, text));
    const list = element("select", { "aria-label": "Moderator of this arrow" }, ...options);
    list.onchange = () => editor.moderate(arrow, names[list.selectedIndex - 1]);
    return names.length ? [list] : [];
  }

  sentence() {
    const { added, box, chosen, pointed, problem, keyboard, model, scene, stage } = this.editor;
    const alone = problem.alone || document.fullscreenElement === box;
    if (problem.text && alone) return [problem.text, "problem"];
    if (model.get("pending")) return [model.get("pending"), "pinned"];
    if (chosen?.type === "variable" && pointed?.type === "variable" && pointed !== chosen) {
      return [`${keyboard ? "Press Enter" : "Click"} to draw ${chosen.id} → ${pointed.id}.`, "pinned"];
    }
    if (chosen?.type === "variable") {
      return [`${keyboard ? "Enter on" : "Clicking"} another variable draws an arrow from ${chosen.id}.`, "pinned"];
    }
    if (chosen) return [this.describe(chosen), "pinned"];
    const stated = added?.by && stage.items.get(arrowId(added.source, added.target, added.by));
    if (stated) return [this.describe(stated), "news"];
    if (added && !added.by && stage.items.get(arrowId(added.source, added.target))?.type === "arrow") {
      return [`Added ${added.source} → ${added.target}.`, "news"];
    }
    if (pointed) return [this.describe(pointed)];
    if (keyboard) return [KEYS, "hint"];
    if (!scene.variables.length) return ["Add columns from the list to start the graph.", "hint"];
    return ["Drag a cause onto its effect. Click anything to edit it.", "hint"];
  }

  describe(item) {
    const noteOn = (name) => this.editor.doing.notes.find((note) => note.name === name);
    if (item.type === "suggestion") {
      const next = item.directed ? "Click to add the arrow." : "They cannot tell which way it runs.";
      return `The data link ${item.source} and ${item.target}. ${next}`;
    }
    if (item.type === "pointer") return `${item.by} moderates ${item.source} → ${item.target}.`;
    let facts = [item.detail, noteOn(item.target)?.kind === "set" && "cut by do()"];
    if (item.type === "variable") {
      const note = noteOn(item.id);
      const adjusted = item.classes.includes("adjusted") && "adjusted for";
      facts = [item.kind === "time" ? "time to event" : KINDS[item.kind], ...item.roles, adjusted, note?.detail];
    }
    const known = facts.filter(Boolean).join(", ").replace(/\.$/, "");
    const title = item.type === "variable" ? item.id : `${item.source} → ${item.target}`;
    return `${title}${known && ": "}${known}.`;
  }
}
