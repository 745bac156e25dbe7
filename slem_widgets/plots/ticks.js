// Only the browser knows a plot's size. Numbers that would collide are thinned, and names shrunk.

const GAP = 5;

// The share of their size at which neighbouring texts just stay apart.
function roomFor(boxes) {
  const shares = boxes.slice(1).map((box, index) => {
    const other = boxes[index];
    const across = Math.abs(box.left + box.right - other.left - other.right);
    const down = Math.abs(box.top + box.bottom - other.top - other.bottom);
    return Math.max((across - 2 * GAP) / (box.width + other.width), down / (box.height + other.height));
  });
  return Math.min(1, ...shares);
}

function space(axis, named) {
  const texts = [...axis.querySelectorAll(".tick text")].filter((text) => text.textContent);
  for (const { style } of texts) style.scale = style.visibility = "";
  const boxes = texts.map((text) => text.getBoundingClientRect());
  if (named) {
    for (const { style } of texts) style.scale = roomFor(boxes);
    return;
  }
  const zero = Math.max(0, texts.findIndex((text) => parseFloat(text.textContent) === 0));
  let stride = 1;
  // Zero stays, unless it would be left alone.
  const kept = (_, index) => (index - (2 * stride <= texts.length ? zero : 0)) % stride === 0;
  while (roomFor(boxes.filter(kept)) < 1) stride += 1;
  texts.forEach((text, index) => (text.style.visibility = kept(text, index) ? "" : "hidden"));
}

function render({ el }) {
  let timer;
  const observer = new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.closest(".axis"))) spaceAll();
  });
  const spaceAll = () => {
    const named = Boolean(el.closest(".slem-named"));
    el.parentElement?.querySelectorAll(".axis").forEach((axis, index) => space(axis, named && !index));
  };
  // The element may be rendered before it is attached.
  const start = () => {
    if (!el.parentElement) return (timer = setTimeout(start, 50));
    observer.observe(el.parentElement, { subtree: true, childList: true, attributeFilter: ["transform"] });
    spaceAll();
  };
  start();
  return () => {
    clearTimeout(timer);
    observer.disconnect();
  };
}
