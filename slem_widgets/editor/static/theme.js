// Cytoscape paints on a canvas, so the CSS colours are resolved here and handed to it.

const FONT = "Arial, Helvetica, Liberation Sans, sans-serif"; // the font that Python measures
const COLOURS = "paper ink muted fill positive negative causal biasing glow".split(" ");

function readColours(probe) {
  const pixel = element("canvas", { width: 1, height: 1 }).getContext("2d", {
    willReadFrequently: true,
  });
  const colours = {};
  for (const name of COLOURS) {
    probe.style.backgroundColor = `var(--slem-graph-${name})`;
    for (const coat of [colours.paper ?? "#fff", getComputedStyle(probe).backgroundColor]) {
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
    },
    "node.noted": { "text-margin-y": -6 },
    "node.asked": { "border-width": 2, "border-color": colours.ink },
    "node.latent": {
      "border-style": "dashed",
      "border-width": 1.5,
      "background-color": colours.paper,
      "font-style": "italic",
    },
    "node.adjusted": { shape: "rectangle", "border-width": 2, "border-color": colours.ink },
    "node.set": { "border-style": "double", "border-width": 5, "border-color": colours.ink },
    edge: {
      width: "data(width)",
      "curve-style": "straight",
      "edge-distances": "node-position",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.95,
      ...line(colours.muted),
    },
    "edge.positive": line(colours.positive),
    "edge.negative": line(colours.negative),
    "edge.unidentified": dashes(2, 3),
    "edge.aside": { opacity: 0.45 },
    "edge.closed": dashes(2, 3),
    "edge.biasing": { ...line(colours.biasing), ...dashes(9, 4) },
    "edge.causal": line(colours.causal),
    "edge.causal.biasing": glow(colours.biasing, 3.5, 0.6),
    "edge.blocked": { ...line(colours.causal), ...dashes(2, 3) },
    "edge.stale, edge.unlit": { opacity: 0.3 },
    "edge.cut": { ...line(colours.muted), ...dashes(3, 5), width: 1, opacity: 0.45 },
    "edge.lit": glow(colours.glow, 6, 0.55),
    ".faded": { opacity: 0.13 },
    "node.faded": { opacity: 0.35 },
    ".pointed": glow(colours.positive, 4, 0.22),
    ".chosen": glow(colours.positive, 5, 0.5),
    ".loop": { ...glow(colours.negative, 5), opacity: 1 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
