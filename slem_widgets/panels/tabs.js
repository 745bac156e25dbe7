// The tabs lie at the foot of the screen, so one that opens would do so out of sight.

function render({ el }) {
  let pressed;
  const bringUp = () => requestAnimationFrame(() => pressed?.scrollIntoView({ block: "nearest" }));
  // A plot beside its table comes later than the click. It is followed until the user moves on.
  const growth = new ResizeObserver(() => pressed.querySelector(".slem-beside") && bringUp());
  const handlers = {
    // A tab opens on the press, and the page may have moved under the mouse by the click.
    pointerdown: ({ target }) => {
      growth.disconnect();
      pressed = target.closest(".lm-TabBar-tab")?.closest(".slem-tabbed");
    },
    pointerup: () => {
      if (!pressed?.contains(el)) return;
      bringUp();
      growth.observe(pressed);
    },
    wheel: () => growth.disconnect(),
    keydown: () => growth.disconnect(),
  };
  const listening = new AbortController();
  for (const [event, handle] of Object.entries(handlers)) {
    document.addEventListener(event, handle, { signal: listening.signal, capture: true });
  }
  return () => {
    growth.disconnect();
    listening.abort();
  };
}
