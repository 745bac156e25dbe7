// Small DOM helpers. Text only ever enters the page as text nodes, so names stay text.

function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "path", "polygon", "line"].includes(tag);
  const made = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.filter((child) => child != null && child !== false));
  return made;
}

const ICONS = {
  undo: "M5.5 2.5 2.5 5.5l3 3M2.5 5.5h7a4 4 0 0 1 0 8H6",
  redo: "M10.5 2.5l3 3-3 3M13.5 5.5h-7a4 4 0 0 0 0 8H10",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14M5 7h4M7 5v4",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14M5 7h4",
  expand: "M9.5 2.5h4v4M13.5 2.5 9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  close: "M4 4l8 8M12 4l-8 8",
};

function icon(name) {
  const shape = element("path", { d: ICONS[name] });
  return element("svg", { viewBox: "0 0 16 16", class: "slem-icon", "aria-hidden": "true" }, shape);
}

function button(face, name, onclick) {
  return element("button", { type: "button", "aria-label": name, title: name, onclick }, face);
}

// Cytoscape's nodes and edges share one set of ids, and no name starts with a null character.
const arrowId = (...ends) => `\0${JSON.stringify(ends)}`;
