// What is wrong with a part of the page, as a person would see it. Each check gives a list of faults.
(root, [check, least]) => {
  const SEEN = { visibilityProperty: true, opacityProperty: true };
  const around = (part) => (part ? [part, ...around(part.parentElement)] : []);
  const named = (part) => `${part.className.baseVal ?? part.className}: ${part.textContent.trim().slice(0, 40)}`;
  const all = (selector) => [...root.querySelectorAll(selector)].filter((part) => part.checkVisibility(SEEN));

  function texts() {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = all("select").map((part) => ({ part, box: part.getBoundingClientRect() }));
    for (let text; (text = walker.nextNode()); ) {
      const range = document.createRange();
      range.selectNode(text);
      const [part, box] = [text.parentElement, range.getBoundingClientRect()];
      if (text.data.trim() && box.width && part.checkVisibility(SEEN)) found.push({ part, box });
    }
    // Some labels are only for screen readers.
    return found.filter(({ part }) => around(part).every((each) => getComputedStyle(each).clipPath === "none"));
  }

  function sizeOnScreen(part) {
    const layer = part.closest(".slem-layer");
    const scale = part.getScreenCTM?.() ?? new DOMMatrix(layer ? getComputedStyle(layer).transform : undefined);
    return parseFloat(getComputedStyle(part).fontSize) * Math.hypot(scale.a, scale.b);
  }

  const paint = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
  function luminance(coats) {
    for (const [colour, opacity = 1] of [["#fff"], ...coats]) {
      Object.assign(paint, { fillStyle: colour, globalAlpha: opacity });
      paint.fillRect(0, 0, 1, 1);
    }
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...paint.getImageData(0, 0, 1, 1).data].map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  // As WCAG defines it.
  function contrast(part) {
    const styles = around(part).map((each) => getComputedStyle(each));
    const ground = styles.map(({ backgroundColor }) => [backgroundColor]).reverse();
    const opacity = styles.reduce((share, style) => share * style.opacity, 1);
    const ink = [part instanceof SVGElement ? styles[0].fill : styles[0].color, opacity];
    const both = [luminance(ground), luminance([...ground, ink])];
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
  }

  function cut({ part, box }) {
    const cuts = ({ overflow, display }) => overflow !== "visible" && display !== "contents";
    const frames = around(part).filter((each) => each !== document.body && cuts(getComputedStyle(each)));
    const rooms = [new DOMRect(0, 0, innerWidth, innerHeight), ...frames.map((each) => each.getBoundingClientRect())];
    const beyond = (room) => Math.max(room.left - box.left, box.right - room.right, room.top - box.top, box.bottom - room.bottom);
    return rooms.some((room) => beyond(room) > 1.5);
  }

  function scrolls(part) {
    const { overflowX, overflowY } = getComputedStyle(part);
    const may = (overflow) => part === document.documentElement || ["auto", "scroll"].includes(overflow);
    return (may(overflowY) && part.scrollHeight > part.clientHeight + 1) || (may(overflowX) && part.scrollWidth > part.clientWidth + 1);
  }

  const below = (parts, measure) =>
    parts.filter((part) => measure(part) < least - 0.05).map((part) => `${measure(part).toFixed(1)} ${named(part)}`);
  const written = () => texts().map(({ part }) => part);
  const CONTROLS = "button:not(.slem-choice), tr:has(.slem-choice), select, textarea, summary, input:not([type=radio]), " +
    "label:has([type=radio]), .noUi-handle, .lm-TabBar-tab, [contenteditable=true]";
  return {
    scrolling: () => [...around(root), ...all("*")].filter(scrolls).map(named),
    clipped: () => texts().filter(cut).map(({ part }) => named(part)),
    small: () => below(written(), sizeOnScreen),
    faint: () => below(written().filter((part) => !part.closest(":disabled")), contrast),
    targets: () => below(all(CONTROLS), (part) => Math.min(part.offsetWidth, part.offsetHeight)),
  }[check]();
}
