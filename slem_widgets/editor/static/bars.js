// The toolbar above the graph, and the footer that explains or edits what is under the hand.

const KINDS = { cont: "continuous", bin: "binary", cat: "categorical" };
const GESTURES =
  "Drag a variable onto another to draw an arrow, or into free space to move it. " +
  "Click an arrow to reverse or delete it.";
const KEYS =
  "← → variables, ↑ ↓ their arrows, Enter selects (a second variable draws an arrow), " +
  "Delete, R reverses, Shift+arrows move, A adds.";
const MARKS = { "…": "largest of several", "⚠": "poor overlap" };
const LEGEND = {
  positive: "+ raises",
  negative: "− lowers",
  causal: "causal",
  blocked: "causal, blocked",
  biasing: "biasing, open",
  closed: "biasing, closed",
};

class Toolbar {
  constructor(editor) {
    const { stage } = editor;
    const ask = (...request) => () => editor.request(...request);
    this.add = button("+ Variables", "Add or find variables", () => editor.palette.toggle());
    this.undo = button(icon("undo"), "Undo", ask("undo"));
    this.redo = button(icon("redo"), "Redo", ask("redo"));
    this.effects = button("Effects", "Show effects on the arrows", ask("show_paths", false));
    this.paths = button("Paths", "Show causal and biasing paths", ask("show_paths", true));
    this.picture = button("PNG", "Download as PNG", () => editor.download());
    this.help = button("?", "How to edit the graph", () => editor.toggleHint());
    const group = (...buttons) => element("span", { class: "slem-group" }, ...buttons);
    this.element = element(
      "div",
      { class: "slem-toolbar", role: "group", "aria-label": "Graph tools" },
      this.add,
      group(this.undo, this.redo),
      button("Tidy", "Tidy the layout", ask("tidy")),
      group(this.effects, this.paths),
      element("span", { class: "slem-spring" }),
      group(
        button(icon("zoomOut"), "Zoom out", () => stage.zoomBy(1 / 1.35)),
        button(icon("zoomIn"), "Zoom in", () => stage.zoomBy(1.35)),
        button("Fit", "Fit the graph in view", () => stage.fit()),
        document.fullscreenEnabled &&
          button(icon("expand"), "Full screen", () => editor.toggleFullScreen()),
      ),
      this.picture,
      this.help,
    );
  }

  update(scene) {
    // Unlike `disabled`, this keeps the keyboard's place when the last step has been undone.
    this.undo.setAttribute("aria-disabled", !scene.can_undo);
    this.redo.setAttribute("aria-disabled", !scene.can_redo);
    this.effects.setAttribute("aria-pressed", !scene.paths);
    this.paths.setAttribute("aria-pressed", scene.paths);
    this.picture.disabled = !scene.variables.length;
  }
}

class Footer {
  constructor(editor) {
    this.editor = editor;
    this.actions = element("div", { class: "slem-inspector" });
    this.message = element("div", { class: "slem-message", role: "status" });
    this.element = element("div", { class: "slem-footer" }, this.actions, this.message);
  }

  update() {
    const { chosen, scene } = this.editor;
    const parts = new Set(scene.arrows.flatMap((arrow) => arrow.classes));
    const legend = Object.keys(LEGEND).filter((part) => parts.has(part));
    // Controls are rebuilt only when they differ, so that an open list stays open.
    const { id, type, kind, classes } = chosen ?? {};
    const own = type === "variable" ? [id, kind, classes] : (id ?? legend);
    const marks = this.marksInUse();
    const wanted = JSON.stringify([own, scene.paths, scene.asked, marks]);
    if (wanted !== this.built) {
      const focused = [...this.actions.querySelectorAll("*")].indexOf(document.activeElement);
      this.built = wanted;
      this.actions.replaceChildren(...(chosen ? this.controls(chosen) : this.legend(legend)));
      if (focused >= 0) {
        const same = chosen && this.actions.querySelectorAll("*")[focused];
        (same || this.editor.surface).focus({ preventScroll: true });
      }
    }
    const [text, tone] = this.sentence();
    if (this.message.textContent !== text) this.message.textContent = this.message.title = text;
    this.message.dataset.tone = tone ?? "";
  }

  marksInUse() {
    const { arrows } = this.editor.scene;
    return Object.keys(MARKS).filter((mark) => arrows.some(({ label }) => label.includes(mark)));
  }

  legend(parts) {
    const { paths, asked } = this.editor.scene;
    const entries = parts.map((part) =>
      element("span", {}, element("i", { class: `slem-key ${part}` }), LEGEND[part]),
    );
    if (paths) entries.push(asked ? "✓ adjusted for" : "Choose a treatment and an outcome first.");
    else if (parts.length) entries.push("Direct effects; thicker is stronger.");
    for (const mark of this.marksInUse()) entries.push(element("span", {}, `${mark} ${MARKS[mark]}`));
    return entries;
  }

  controls(item) {
    const { editor } = this;
    const name = element("b", {}, titleOf(item));
    const remove = () => editor.remove(item);
    if (item.type === "arrow") {
      const reverse = button("Reverse", "Reverse arrow", () => editor.reverse(item));
      return [name, reverse, button("Delete", "Delete arrow", remove)];
    }
    const controls = [name];
    if (item.kind) {
      const options = Object.entries(KINDS).map(([value, word]) =>
        element("option", { value, selected: value === item.kind }, word),
      );
      const onchange = ({ target }) => editor.request("set_type", item.id, target.value);
      controls.push(element("select", { "aria-label": "Type of variable", onchange }, ...options));
    }
    if (item.kind && editor.scene.paths && editor.scene.asked && !item.classes.includes("asked")) {
      const checked = item.classes.includes("adjusted");
      const onchange = ({ target }) => editor.request("adjust", item.id, target.checked);
      const box = element("input", { type: "checkbox", checked, onchange });
      controls.push(element("label", {}, box, "Adjust for"));
    }
    return [...controls, button("Remove", "Remove variable", remove)];
  }

  sentence() {
    const { chosen, pointed, problem, hinting, keyboard, scene } = this.editor;
    if (problem.text) return [problem.text, "problem"];
    if (chosen?.type === "variable" && pointed?.type === "variable" && pointed !== chosen) {
      return [`${keyboard ? "Press Enter" : "Click"} to draw ${chosen.id} → ${pointed.id}.`];
    }
    if (pointed && pointed !== chosen) return [this.describe(pointed)];
    if (chosen?.type === "variable") {
      return [`${this.describe(chosen)} Pick another variable to draw an arrow to it.`];
    }
    if (chosen) return [this.describe(chosen), "whole"];
    if (keyboard) return [KEYS, "hint"];
    if (!scene.variables.length) return ["Add columns from the list to start the graph.", "hint"];
    return hinting ? [GESTURES, "hint"] : [""];
  }

  describe(item) {
    const noteOn = (name) => this.editor.doing.notes.find((note) => note.name === name);
    let facts = [item.detail, noteOn(item.target)?.kind === "set" && "cut by do()"];
    if (item.type === "suggestion") {
      facts = ["the data suggest this arrow but cannot choose its direction. Click to add it"];
    } else if (item.type === "variable") {
      const note = noteOn(item.id);
      const adjusted = item.classes.includes("adjusted") && "adjusted for";
      facts = [KINDS[item.kind], ...item.roles, adjusted, note?.detail ?? note?.text];
    }
    const known = facts.filter(Boolean).join(", ").replace(/\.$/, "");
    return `${titleOf(item)}${known && ": "}${known}.`;
  }
}

function titleOf(item) {
  return item.type === "variable" ? item.id : `${item.source} → ${item.target}`;
}
