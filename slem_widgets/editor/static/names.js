// Zoomed far out, names are written over the graph at a readable size, as many as fit.

const READABLE_ZOOM = 0.55; // below this, the graph's own text is too small to read
const LONGEST_NAME = 16;

class DistantNames {
  constructor(stage) {
    this.stage = stage;
    this.shown = []; // each variable named, with the box its name covers on the graph
    this.element = element("div", { class: "slem-layer slem-names", "aria-hidden": "true" });
  }

  update() {
    const { cy, items } = this.stage;
    const zoom = cy.zoom();
    const urge = (node) => 2000 * node.is(".pointed") + 1000 * node.is(".asked, .chosen") + node.degree();
    const nodes = zoom < READABLE_ZOOM ? cy.nodes().not(".faded").toArray() : [];
    const tags = [];
    this.shown = [];
    for (const node of nodes.sort((a, b) => urge(b) - urge(a))) {
      const text = shortened(node.id());
      const box = { ...node.position(), width: (5.6 * text.length + 8) / zoom, height: 15 / zoom };
      const covers = ({ box: other }) =>
        depthIn({ ...box, width: box.width + other.width, height: box.height + other.height }, other) > 0;
      if (this.shown.some(covers)) continue;
      this.shown.push({ variable: items.get(node.id()), box });
      const { x, y } = node.renderedPosition();
      tags.push(tag(text, [x, y], node.classes()));
    }
    this.element.replaceChildren(...tags);
  }

  at(point) {
    return this.shown.find(({ box }) => depthIn(box, point) > 0)?.variable;
  }
}

// Long names often differ only at their ends, so the middle goes.
function shortened(name) {
  const letters = [...name];
  if (letters.length <= LONGEST_NAME) return name;
  return `${letters.slice(0, LONGEST_NAME - 6).join("")}…${letters.slice(-5).join("")}`;
}
