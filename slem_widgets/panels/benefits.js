// Shows a table whose rows are chosen by a click, or by the arrow keys and Enter.

function render({ model, el }) {
  const choices = () => [...el.querySelectorAll(".slem-choice")];
  const mark = () => {
    for (const choice of choices()) {
      choice.setAttribute("aria-pressed", choice.value === model.get("chosen"));
    }
  };
  const draw = () => {
    el.innerHTML = model.get("value");
    mark();
  };
  el.addEventListener("click", ({ target }) => {
    const choice = target.closest("tr")?.querySelector(".slem-choice");
    if (!choice) return;
    choice.focus();
    model.send({ name: choice.value });
  });
  el.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const at = choices().indexOf(event.target);
    if (!step || at < 0) return;
    event.preventDefault();
    choices()[at + step]?.focus();
  });
  model.on("change:value", draw);
  model.on("change:chosen", mark);
  draw();
}
