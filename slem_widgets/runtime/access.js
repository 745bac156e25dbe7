// Gives ipywidgets' controls the accessible names and live regions that they lack.

// These change with each move of a slider or of the mouse, and hold nothing to annotate.
const RESTLESS = ".widget-html-content, .widget-readout, .noUi-target, .slem-typed, .bqplot, .slem-controller";

function annotate(view) {
  for (const control of view.querySelectorAll(".slem-control")) {
    const label = control.querySelector(".widget-label-basic > span")?.childNodes ?? [];
    const words = [...label].filter((part) => part.nodeName !== "I"); // which holds the unit
    const name = words.map((part) => part.textContent).join("").trim();
    if (!name) continue;
    control.setAttribute("role", "group");
    control.setAttribute("aria-label", name);
    control.querySelector("input")?.setAttribute("aria-label", `Intervene on ${name}`);
    control.querySelector(".slem-mode select")?.setAttribute("aria-label", `Set or shift ${name}`);
    control.querySelector(".slem-typed input")?.setAttribute("aria-label", `Value of ${name}`);
    for (const input of control.querySelectorAll(".slem-value :is(.noUi-handle, select)")) {
      input.setAttribute("aria-label", name);
    }
  }
  for (const dial of view.querySelectorAll(".slem-dials .widget-slider")) {
    const name = dial.querySelector("label")?.textContent;
    dial.querySelector(".noUi-handle")?.setAttribute("aria-label", name);
  }
  for (const slider of view.querySelectorAll(".noUi-target")) {
    slider.addEventListener("touchmove", preventFling, { passive: false });
  }
  for (const button of view.querySelectorAll(".widget-toggle-button")) {
    button.setAttribute("aria-pressed", button.classList.contains("mod-active"));
  }
  for (const region of view.querySelectorAll(".slem-live .widget-html-content")) {
    region.setAttribute("aria-live", "polite");
  }
}

// Chromium takes a quick drag for a fling, and swallows the tap that follows it.
function preventFling(event) {
  event.preventDefault();
}

// Keys belong to the focused control, and must not move to, or cut, a notebook cell.
// JupyterLab's shortcuts match the focused element itself, so marking an ancestor is not enough.
function keepKeys({ target }) {
  target.dataset.lmSuppressShortcuts = "true";
}

const isNewSlider = (part) => part.closest(".noUi-target")?.querySelector(".noUi-handle:not([aria-label])");

function render({ el }) {
  let frame;
  const observer = new MutationObserver((changes) => {
    if (changes.every(({ target }) => target.closest(RESTLESS) && !isNewSlider(target))) return;
    const view = el.closest(".slem-view");
    cancelAnimationFrame(frame);
    if (view) frame = requestAnimationFrame(() => annotate(view));
  });
  // The element may be rendered before it is attached to its view.
  const start = () => {
    const view = el.closest(".slem-view");
    if (!view) {
      frame = requestAnimationFrame(start);
      return;
    }
    view.addEventListener("focusin", keepKeys);
    observer.observe(view, { subtree: true, childList: true, attributeFilter: ["class"] });
    annotate(view);
  };
  start();
  return () => {
    cancelAnimationFrame(frame);
    observer.disconnect();
  };
}
