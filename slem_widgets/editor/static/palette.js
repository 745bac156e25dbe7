// The searchable list of columns above the graph, where variables are added and found.

const MOST_ADDED_AT_ONCE = 30;

class Palette {
  constructor(editor) {
    this.editor = editor;
    this.near = null; // where on the graph the next variable should go
    this.search = element("input", {
      type: "text",
      placeholder: "Find or name…",
      "aria-label": "Find a column, or name an unmeasured variable",
      oninput: () => this.update(),
      onkeydown: (event) => event.key === "Enter" && this.list.firstElementChild?.click(),
    });
    this.list = element("div", { class: "slem-palette-list", role: "group", "aria-label": "Columns" });
    this.addAll = button("", "Add all listed columns", () => {
      editor.request("add_columns", this.usable);
      this.search.value = "";
      this.toggle(false); // they need the room
    });
    this.unmeasured = button("+ Unmeasured", "Add an unmeasured variable", () =>
      this.add("add_unmeasured", this.search.value.trim()),
    );
    this.unmeasured.classList.add("slem-unmeasured");
    const close = button(icon("close"), "Close the list", () => this.toggle(false));
    const onkeydown = (event) => event.key === "Escape" && this.toggle(false);
    this.element = element(
      "div",
      { class: "slem-palette", hidden: true, onkeydown },
      element("div", { class: "slem-search" }, this.search, this.addAll, this.unmeasured, close),
      this.list,
    );
  }

  show(open) {
    this.element.hidden = !open;
    this.editor.toolbar.add.setAttribute("aria-expanded", open);
    this.update();
  }

  toggle(open = this.element.hidden, near = null) {
    this.near = near;
    this.show(open);
    (open ? this.search : this.editor.surface).focus({ preventScroll: true });
  }

  add(action, what) {
    this.editor.request(action, what, this.near);
    this.near = null;
    if (action === "add_unmeasured" || this.unused.length <= 1) this.search.value = "";
    this.search.focus({ preventScroll: true });
    this.search.select();
    this.update();
  }

  update() {
    if (this.element.hidden) return;
    const { stage, model } = this.editor;
    const typed = this.search.value.trim();
    const rank = (name) => Number(name.toLowerCase() !== typed.toLowerCase());
    const matching = (names) =>
      names
        .filter((name) => name.toLowerCase().includes(typed.toLowerCase()))
        .sort((a, b) => rank(a) - rank(b));
    this.unused = matching(model.get("columns")).filter((name) => !stage.items.has(name));
    const drawn = matching(stage.all("variable").map(({ id }) => id));
    this.usable = this.unused.filter((name) => !model.get("unusable").includes(name));
    this.addAll.textContent = `Add all ${this.usable.length}`;
    this.addAll.hidden = this.usable.length < 2 || this.usable.length > MOST_ADDED_AT_ONCE;
    const wanted = JSON.stringify([this.unused, drawn, model.get("unusable")]);
    if (wanted === this.built) return;
    this.built = wanted;
    this.list.replaceChildren(
      ...this.unused.map((name) => {
        const chip = button(`+ ${name}`, `Add ${name}`, () => this.add("add_column", name));
        chip.classList.toggle("slem-unusable", !this.usable.includes(name));
        return chip;
      }),
      ...drawn.map((name) => {
        const row = button(`✓ ${name}`, `Find ${name}`, () => this.editor.find(name));
        row.classList.add("slem-drawn");
        return row;
      }),
    );
  }
}
