// Cytoscape paints on a canvas, so the CSS colours are resolved here and handed to it.

const FONT = "Arial, Helvetica, Liberation Sans, sans-serif"; // the font that Python measures
const COLOURS = "paper ink muted fill accent warning".split(" ");

// A swatch of each colour. Any of them may be wrong for a while, as in a cell that is out of view.
function makeProbe() {
  const swatch = (name) => element("i", { style: `background-color: var(--slem-graph-${name})` });
  return element("i", { class: "slem-probe" }, ...COLOURS.map(swatch));
}

function swatchColours(probe) {
  return [...probe.children].map((swatch) => getComputedStyle(swatch).backgroundColor);
}

function readColours(swatches) {
  const pixel = element("canvas", { width: 1, height: 1 }).getContext("2d", {
    willReadFrequently: true,
  });
  const colours = {};
  for (const [place, name] of COLOURS.entries()) {
    for (const coat of [colours.paper ?? "#fff", swatches[place]]) {
      pixel.fillStyle = coat;
      pixel.fillRect(0, 0, 1, 1);
    }
    colours[name] = `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join(",")})`;
  }
  return colours;
}

function stylesheet(colours) {
  const line = (colour) => ({ "line-color": colour, "target-arrow-color": colour });
  const dashes = (...pattern) => ({ "line-style": "dashed", "line-dash-pattern": pattern });
  const border = (width, colour) => ({ "border-width": width, "border-color": colour, "border-opacity": 1 });
  const glow = (colour, padding, opacity = 0.4) => ({
    "underlay-color": colour,
    "underlay-padding": padding,
    "underlay-opacity": opacity,
  });
  const rules = {
    node: {
      shape: "round-rectangle",
      width: "data(width)",
      height: "data(height)",
      label: "data(text)",
      color: colours.ink,
      "font-family": FONT,
      "font-size": 13,
      "line-height": 15 / 13,
      "text-wrap": "wrap",
      "text-valign": "center",
      "background-color": colours.fill,
      "border-color": colours.muted,
      "border-width": 1,
      "border-opacity": 0.7,
    },
    "node.noted": { "text-margin-y": -6 },
    "node.asked": border(2, colours.accent),
    "node.latent": {
      "border-style": "dashed",
      "border-width": 1.5,
      "background-color": colours.paper,
      "font-style": "italic",
    },
    "node.adjusted": { shape: "rectangle", ...border(1.5, colours.ink) },
    "node.set": { "border-style": "double", ...border(4, colours.accent) },
    edge: {
      width: "data(width)",
      "curve-style": "straight",
      "edge-distances": "node-position",
      "target-arrow-shape": "triangle",
      "arrow-scale": "data(head)",
      ...line(colours.muted),
    },
    "edge.negative": { "target-arrow-fill": "hollow", "target-arrow-width": 1.2 },
    "edge.unidentified, edge.closed": dashes(2, 3),
    "edge.aside": { opacity: 0.45 },
    "edge.biasing": { ...line(colours.warning), ...dashes(9, 4) },
    "edge.route, edge.causal": { ...line(colours.accent), "z-index": 1 },
    "edge.causal.biasing": glow(colours.warning, 3.5, 0.6),
    "edge.blocked": { ...line(colours.accent), ...dashes(2, 3) },
    "edge.stale, edge.unlit": { opacity: 0.3 },
    "edge.cut": { ...line(colours.muted), ...dashes(3, 5), width: 1, opacity: 0.45 },
    "edge.lit": glow(colours.accent, 6, 0.25),
    "edge.near": line(colours.ink),
    ".faded": { opacity: 0.13 },
    "node.faded": { opacity: 0.35 },
    ".pointed": glow(colours.accent, 4, 0.2),
    ".chosen": glow(colours.accent, 5, 0.45),
    ".loop": { ...glow(colours.warning, 5), opacity: 1 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
