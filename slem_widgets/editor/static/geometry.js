// Plane geometry for hit-testing and for handing Python's routes to Cytoscape.

// How far inside a box a point lies; negative outside.
function depthIn(box, { x, y }) {
  return Math.min(box.width / 2 - Math.abs(x - box.x), box.height / 2 - Math.abs(y - box.y));
}

function boundsOf(boxes) {
  if (!boxes.length) return { x1: 0, y1: 0, x2: 1, y2: 1 };
  const side = (pick, at) => boxes.map(at).reduce((a, b) => pick(a, b));
  return {
    x1: side(Math.min, ({ x, width }) => x - width / 2),
    y1: side(Math.min, ({ y, height }) => y - height / 2),
    x2: side(Math.max, ({ x, width }) => x + width / 2),
    y2: side(Math.max, ({ y, height }) => y + height / 2),
  };
}

function distanceToLine({ x, y }, points) {
  let nearest = Infinity;
  for (let i = 1; i < points.length; i++) {
    const [[ax, ay], [bx, by]] = [points[i - 1], points[i]];
    const [dx, dy] = [bx - ax, by - ay];
    const share = Math.min(1, Math.max(0, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
    nearest = Math.min(nearest, Math.hypot(x - ax - share * dx, y - ay - share * dy));
  }
  return nearest;
}

function halfway(points) {
  const middle = (points.length - 1) / 2;
  const [a, b] = [points[Math.floor(middle)], points[Math.ceil(middle)]];
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}

// Points from the rim of one box to the rim of another, bowed by a share of their distance.
function arc(from, to, bow) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const points = Array.from({ length: 121 }, (_, step) => {
    const t = step / 120;
    const aside = 4 * bow * t * (1 - t);
    return [from.x + t * dx - aside * dy, from.y + t * dy + aside * dx];
  });
  const clear = points.filter(([x, y]) => [from, to].every((box) => depthIn(box, { x, y }) < 0));
  return clear.length > 1 ? clear : points;
}

// Cytoscape wants each bend as a share of the way between two centres and a distance aside.
function routeStyle(points, source, target) {
  const [start, tip] = [points[0], points.at(-1)];
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const length = Math.hypot(dx, dy) || 1;
  const bends = points
    .slice(1, -1)
    .filter(([x, y]) => Math.hypot(x - tip[0], y - tip[1]) > 10) // leaves the head a straight run
    .map(([x, y]) => [x - source.x, y - source.y]);
  const offset = ([x, y], box) => `${(x - box.x).toFixed(1)}px ${(y - box.y).toFixed(1)}px`;
  const ends = { "source-endpoint": offset(start, source), "target-endpoint": offset(tip, target) };
  if (!bends.length) return { ...ends, "curve-style": "straight" };
  return {
    ...ends,
    "curve-style": "segments",
    "segment-weights": bends.map(([x, y]) => (x * dx + y * dy) / length ** 2),
    "segment-distances": bends.map(([x, y]) => (y * dx - x * dy) / length),
  };
}
