// Mouse, pen and touch. A drag that ends on another variable draws an arrow; one that ends in
// free space moves the variable, unless it began on the rim, which only ever draws. Ending
// on an arrow, that makes the variable its moderator. A finger is too broad for the rim.

const RIM = 5;
const [MOUSE_WOBBLE, FINGER_WOBBLE] = [4, 10]; // a press that moves less is a click or a tap

function listenToPointer(editor) {
  const { stage, surface } = editor;
  const onRim = (item, point) => !stage.finger && item?.type === "variable" && depthIn(item, point) < RIM;
  let press = null;

  function hover(point) {
    const item = stage.itemAt(point);
    surface.style.cursor = onRim(item, point) ? "crosshair" : item ? "pointer" : "grab";
    editor.point(item);
  }

  function drag(event, point) {
    const { item } = press;
    if (item?.type !== "variable") {
      stage.steered = true;
      const [x, y] = [event.clientX - press.x, event.clientY - press.y];
      stage.cy.pan({ x: press.pan.x + x, y: press.pan.y + y });
      return;
    }
    const target = stage.variableAt(point, item);
    const moved = { x: item.x + point.x - press.point.x, y: item.y + point.y - press.point.y };
    press.moved = press.drawing || target ? null : moved;
    if (!press.drawing) stage.carry(item, press.moved ?? { x: item.x, y: item.y });
    editor.pointed = target ?? (press.drawing ? stage.arrowFor(item, point) : null);
    editor.dress();
    stage.stretchBand(press.moved ? null : item, target ?? point);
  }

  function release(point) {
    const { item, dragging, moved } = press;
    press = null;
    if (!dragging) return editor.pick(item);
    if (item?.type !== "variable") return;
    if (moved) return editor.move(item, moved);
    const target = stage.variableAt(point, item);
    const arrow = stage.arrowFor(item, point);
    editor.putDown();
    if (target) editor.connect(item, target);
    else if (arrow) editor.moderate(arrow, item.id);
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    stage.finger = event.pointerType === "touch";
    const point = stage.pointOf(event);
    const item = stage.itemAt(point);
    const [x, y, pan] = [event.clientX, event.clientY, { ...stage.cy.pan() }];
    press = { item, point, x, y, pan, drawing: onRim(item, point) || event.shiftKey };
    editor.keyboard = false;
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("mousedown", (event) => {
    // Left alone, Jupyter would take the focus for its cell and scroll the page to it.
    event.preventDefault();
    event.stopPropagation();
    surface.focus({ preventScroll: true, focusVisible: false });
  });
  surface.addEventListener("pointermove", (event) => {
    const point = stage.pointOf(event);
    if (!event.isPrimary) return; // a second finger, or a resting palm
    if (!press) return hover(point);
    if (!press.dragging) {
      const wobble = stage.finger ? FINGER_WOBBLE : MOUSE_WOBBLE;
      if (Math.hypot(event.clientX - press.x, event.clientY - press.y) < wobble) return;
      press.dragging = true;
      if (press.item?.type === "variable") editor.chosen = null;
    }
    drag(event, point);
  });
  surface.addEventListener("pointerup", (event) => press && event.isPrimary && release(stage.pointOf(event)));
  surface.addEventListener("pointercancel", (event) => {
    if (!event.isPrimary) return;
    press = null;
    editor.putDown();
  });
  // Or Chromium takes a quick drag for a fling, and swallows the tap that follows it.
  surface.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  surface.addEventListener("pointerleave", () => press || editor.point(null));
  surface.addEventListener("dblclick", (event) => {
    const point = stage.pointOf(event);
    if (!stage.itemAt(point)) editor.palette.toggle(true, [point.x, point.y]);
  });
  // A plain wheel keeps scrolling the notebook. A trackpad pinch arrives as Ctrl+wheel.
  const zoom = (event) => {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    const step = Math.max(-25, Math.min(25, event.deltaY));
    stage.zoomBy(Math.exp(-step / 120), stage.pointOf(event));
  };
  surface.addEventListener("wheel", zoom, { passive: false });
}
