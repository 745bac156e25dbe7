// The keyboard. The arrow keys do what the mouse does by hovering, and Enter does its click.

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE_DISTANCE = 20;

function listenToKeys(editor) {
  const { stage, surface } = editor;
  let base = null; // the variable whose arrows ↑ and ↓ go through

  function step(items, from, by) {
    const index = items.findIndex((item) => item.id === from?.id);
    const next = items.at(index < 0 ? Math.min(by, 0) : (index + by) % items.length);
    if (next) stage.reveal(next);
    editor.point(next ?? null);
  }

  function travel([across, down], shift) {
    const current = editor.pointed ?? editor.chosen;
    if (current?.type === "variable") base = current;
    if (shift) {
      if (current?.type !== "variable") return;
      const { x, y } = stage.cy.getElementById(current.id).position();
      editor.move(current, { x: x + across * NUDGE_DISTANCE, y: y + down * NUDGE_DISTANCE });
    } else if (across) {
      const left = !current && stage.items.get(base?.id); // an edit has let go of it
      if (left) editor.point(left);
      else step(stage.all("variable"), base, across);
    } else {
      const arrows = [...stage.all("arrow"), ...stage.all("pointer"), ...stage.all("suggestion")];
      const own = arrows.filter(({ source, target, by }) => [source, target, by].includes(base?.id));
      step(own.length ? own : arrows, current, down);
    }
  }

  function actionFor(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const item = editor.chosen ?? (editor.keyboard ? editor.pointed : null);
    if (event.altKey || event.ctrlKey || event.metaKey) return null;
    if (key in NUDGES) {
      return () => {
        editor.keyboard = true;
        travel(NUDGES[key], event.shiftKey);
      };
    }
    const pick = () => editor.pick(editor.pointed);
    const remove = () => item && editor.remove(item);
    const closer = () => stage.zoomBy(1.35);
    return {
      Enter: !event.shiftKey && pick,
      " ": pick,
      Escape: () => editor.pick(null),
      Delete: remove,
      Backspace: remove,
      r: () => item?.type === "arrow" && editor.reverse(item),
      a: () => editor.palette.toggle(true),
      "+": closer,
      "=": closer,
      "-": () => stage.zoomBy(1 / 1.35),
      0: () => stage.fit(),
    }[key];
  }

  // Undo and redo work from anywhere in the editor, but for a field that holds typing of its own.
  function historyFor({ key, ctrlKey, metaKey, shiftKey, target }) {
    const action = { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    const typing = target.matches("input[type=text]") && target.value;
    return (ctrlKey || metaKey) && !typing && action && (() => editor.request(action));
  }

  const carryOut = (find) => (event) => {
    const action = find(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  surface.addEventListener("keydown", carryOut(actionFor));
  surface.parentElement.addEventListener("keydown", carryOut(historyFor));
  // Jupyter, and Safari, would move the focus out of the editor at a click on one of its buttons.
  surface.parentElement.addEventListener("mousedown", (event) => {
    if (!event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
    surface.focus({ preventScroll: true, focusVisible: false });
  });
  surface.addEventListener("keyup", (event) => {
    if (event.key !== "Tab") return;
    [editor.keyboard, base] = [true, null];
    editor.point(null);
    editor.dress();
  });
  surface.addEventListener("blur", () => {
    editor.keyboard = false;
    editor.footer.update();
  });
}
