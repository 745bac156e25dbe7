// Watches the line to Python. When it fails, the view around this widget says so and takes no input.

const TICK_MS = 250;
// Silence is counted in ticks, which a page that is itself busy does not run up.
const PATIENCE = { connected: 20, unconnected: 3 };

async function render({ model, el }) {
  const whole = await wholeModel(model);
  let view, silence = null; // the ticks since a question that has had no answer

  function send(request) {
    if (!isGone(whole)) model.send(request);
  }

  function ask() {
    if (silence === null) send("there?");
    silence ??= 0;
  }

  function show(state) {
    if (view.dataset.link === state) return;
    view.dataset.link = state;
    el.textContent = model.get("notices")[state] ?? "";
    for (const part of view.children) part.inert = state !== "live" && part !== el;
    if (state !== "live" && view.contains(document.fullscreenElement)) document.exitFullscreen();
  }

  function tick() {
    if (!view && el.parentElement) {
      view = el.parentElement;
      for (const event of ["pointerenter", "pointerdown", "focusin"]) {
        view.addEventListener(event, ask, { capture: event !== "pointerenter", signal: end.signal });
      }
    }
    if (!view) return;
    if (isGone(whole)) return show("gone");
    if (isUnconnected(whole)) ask();
    if (silence !== null && ++silence % PATIENCE.connected === 0) send("there?");
    if (silence >= PATIENCE[isUnconnected(whole) ? "unconnected" : "connected"]) show("silent");
    else show("live");
  }

  const end = new AbortController();
  const timer = setInterval(tick, TICK_MS);
  el.setAttribute("role", "alert");
  model.on("msg:custom", () => {
    silence = null;
    if (view?.dataset.link !== "silent") return;
    show("live");
    send("catch up");
  });
  send(model.get("copied") ? "catch up" : "there?");
  const inHand = () => model.get("acknowledges") && view?.querySelector(".noUi-active");
  const stop = acknowledgeReplies(whole.widget_manager.kernel, inHand, () => send("heard"));
  return () => {
    stop();
    clearInterval(timer);
    end.abort();
    if (view) delete view.dataset.link;
  };
}
