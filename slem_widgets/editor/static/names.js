// Text never shrinks below a readable size. Zoomed out, it keeps that size and as much is shown
// as fits, beginning with what is pointed at and what the question is about.

const [NAME_SIZE, LABEL_SIZE] = [13, 11]; // on the graph, as Python measures them
const SMALLEST_TEXT = 10 / 13; // on the screen, as a share of the explorer's type size
const ALWAYS_WANTED = ".chosen, .pointed, .refused, .suggestion, .near, .lit, .route";

class SmallPrint {
  constructor(stage) {
    this.stage = stage;
    this.names = element("div", { class: "slem-names" });
    this.named = []; // each variable whose name is written large, with the box that it covers
  }

  update() {
    const { cy, layer, surface } = this.stage;
    const smallest = (SMALLEST_TEXT * parseFloat(getComputedStyle(surface).fontSize)) / cy.zoom();
    if (!Number.isFinite(smallest)) return; // not on the page
    const [distant, boost] = [smallest > NAME_SIZE, Math.max(1, smallest / LABEL_SIZE)];
    layer.style.setProperty("--slem-boost", boost);
    layer.classList.toggle("slem-distant", distant);
    const head = Math.min(2, Math.max(0.95, 0.8 / cy.zoom()));
    cy.edges(`[head != ${head}]`).data({ head });
    const urge = (node) => 2000 * node.is(".pointed") + 1000 * node.is(".asked, .chosen, .set") + node.degree();
    const nodes = distant ? cy.nodes().not(".faded").toArray() : [];
    this.writeNames(nodes.sort((a, b) => urge(b) - urge(a)));
    this.thinLabels(distant);
  }

  writeNames(nodes) {
    const tags = nodes.map((node) => {
      const { text, width, height } = node.data();
      const made = tag(text, [node.position("x"), node.position("y")], node.classes());
      Object.assign(made.style, { minWidth: `${width}px`, minHeight: `${height}px` });
      made.dataset.variable = node.id();
      return made;
    });
    this.names.replaceChildren(...tags);
    this.copyNotes();
    const kept = keepApart(tags, []);
    this.named = kept.map(({ made, box }) => ({ variable: this.stage.items.get(made.dataset.variable), box }));
  }

  // A name written large hides its box, so what a slider does to the variable goes with the name.
  copyNotes() {
    const notes = [...this.stage.notes.querySelectorAll(":not(.role)")];
    for (const { dataset } of this.names.children) {
      dataset.note = notes.find((note) => note.dataset.variable === dataset.variable)?.textContent ?? "";
    }
  }

  thinLabels(distant) {
    const { labels } = this.stage;
    const busy = distant && this.stage.all("arrow").length >= BUSY_ARROWS;
    const others = busy ? [] : labels.querySelectorAll(":not(.crowded, .faded)");
    const urgent = [".chosen, .pointed, .refused", ALWAYS_WANTED].flatMap((wanted) => [
      ...labels.querySelectorAll(`:is(${wanted}):not(.faded)`),
    ]);
    for (const label of labels.children) label.style.visibility = "hidden";
    keepApart([...new Set([...urgent, ...others])], this.named.map(({ box }) => box));
  }

  at(point) {
    return this.named.find(({ box }) => depthIn(box, point) > 0)?.variable;
  }
}

// Shows each tag that covers none of the earlier ones, nor any box that is `taken`.
function keepApart(tags, taken) {
  const measured = tags.map((made) => {
    const [x, y] = [made.style.left, made.style.top].map(parseFloat);
    return { made, box: { x, y, width: made.offsetWidth - 4, height: made.offsetHeight - 3 } };
  });
  return measured.filter(({ made, box }) => {
    const covers = (other) =>
      depthIn({ ...box, width: box.width + other.width, height: box.height + other.height }, other) > 0;
    const clear = !taken.some(covers);
    made.style.visibility = clear ? "" : "hidden";
    if (clear) taken.push(box);
    return clear;
  });
}
