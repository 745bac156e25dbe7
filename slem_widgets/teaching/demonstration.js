// Makes the demonstration as high as the window has room for, and its type as large as that allows.

const LEAST_HEIGHT = 540;
const AREA_FOR_20_PX = 1240 * 630; // a window of 1280 by 720, less the classroom's bar and margins

function ancestors(part) {
  return part.parentElement ? [part.parentElement, ...ancestors(part.parentElement)] : [];
}

function roomFor(view) {
  const around = ancestors(view);
  const total = (size) => around.reduce((sum, part) => sum + size(part), 0);
  const notebook = view.closest(".jp-WindowedPanel-outer");
  if (notebook) return notebook.clientHeight - 16;
  const above = view.getBoundingClientRect().top + total((part) => part.scrollTop);
  const below = total((part) => {
    const { paddingBottom, borderBottomWidth, marginBottom } = getComputedStyle(part);
    return parseFloat(paddingBottom) + parseFloat(borderBottomWidth) + parseFloat(marginBottom);
  });
  // A bar or a title shares the window. After a longer text, the lecturer scrolls down once.
  return innerHeight - below - (above < innerHeight / 5 ? above : 0);
}

function fill(view) {
  const width = view.clientWidth;
  const height = Math.max(LEAST_HEIGHT, Math.floor(Math.min(roomFor(view), 0.8 * width)));
  const font = Math.max(16, Math.floor(20 * Math.sqrt((width * height) / AREA_FOR_20_PX)));
  view.style.setProperty("--slem-window-height", `${height}px`);
  view.style.setProperty("--slem-window-font", `${font}px`);
}

function render({ el }) {
  let frame, view;
  const refill = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => view.isConnected && fill(view));
  };
  const observer = new ResizeObserver(refill);
  // The element may be rendered before it is on the page.
  const start = () => {
    view = el.isConnected && el.closest(".slem-demonstration");
    if (!view) return (frame = requestAnimationFrame(start));
    for (const part of ancestors(view)) observer.observe(part);
    addEventListener("resize", refill);
  };
  start();
  return () => {
    cancelAnimationFrame(frame);
    observer.disconnect();
    removeEventListener("resize", refill);
  };
}
