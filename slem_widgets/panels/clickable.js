// HTML from Python. A click on a `data-action` goes back with its `data-key`. Parts that share a
// `data-point` light up together under the mouse or the keyboard's focus, and Python hears of it.

function render({ model, el }) {
  let pointed = "";
  const buttons = () => [...el.querySelectorAll("button")];
  const light = () => {
    for (const part of el.querySelectorAll("[data-point]")) {
      part.classList.toggle("slem-pointed", part.dataset.point === pointed);
    }
  };
  const pointAt = (target) => {
    const key = target?.closest("[data-point]")?.dataset.point ?? "";
    if (key === pointed) return;
    pointed = key;
    light();
    model.send({ action: "point", key });
  };
  const draw = () => {
    const focused = buttons().indexOf(document.activeElement);
    const quiet = el.isConnected && !el.querySelector("[role=status]");
    el.innerHTML = model.get("value");
    // News answers a click nearby, and holds the way to take it back.
    if (quiet) el.querySelector("[role=status]")?.scrollIntoView({ block: "nearest" });
    buttons()[focused]?.focus({ preventScroll: true });
    light();
  };
  el.classList.add("slem-clickable");
  el.setAttribute("data-lm-suppress-shortcuts", "true");
  el.addEventListener("click", ({ target }) => {
    const part = !target.closest(".slem-term, .slem-help") && target.closest("[data-action]");
    if (part) model.send({ action: part.dataset.action, key: part.dataset.key });
  });
  for (const event of ["pointerover", "focusin"]) el.addEventListener(event, ({ target }) => pointAt(target));
  for (const event of ["pointerleave", "focusout"]) el.addEventListener(event, () => pointAt(null));
  model.on("change:value", draw);
  draw();
  return () => model.off("change:value", draw);
}
