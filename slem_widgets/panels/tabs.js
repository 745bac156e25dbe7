// The tabs lie at the foot of the screen, so one that opens would do so out of sight.

function render({ el }) {
  let opened;
  const bringUp = () => opened.scrollIntoView({ block: "nearest" });
  // A plot beside its table comes later than the click. It is followed until the user moves on.
  const growth = new MutationObserver(() => {
    if (opened.querySelector(".slem-beside")) requestAnimationFrame(bringUp);
  });
  const reveal = ({ target }) => {
    const tabs = target.closest(".lm-TabBar-tab")?.closest(".slem-tabbed");
    if (!tabs?.contains(el)) return;
    opened = tabs;
    requestAnimationFrame(bringUp);
    growth.observe(tabs, { childList: true, subtree: true });
  };
  const listening = new AbortController();
  const { signal } = listening;
  document.addEventListener("click", reveal, { signal });
  for (const event of ["pointerdown", "wheel", "keydown"]) {
    document.addEventListener(event, () => growth.disconnect(), { signal, capture: true });
  }
  return () => {
    growth.disconnect();
    listening.abort();
  };
}
