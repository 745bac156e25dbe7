// The tabs lie at the foot of the screen, so one that opens would do so out of sight.

function render({ el }) {
  let opened;
  const bringUp = () => opened.scrollIntoView({ block: "nearest" });
  // A plot beside its table comes later than the click, and must be in view too.
  const growth = new ResizeObserver(() => {
    if (!opened.querySelector(".slem-beside")) return;
    growth.disconnect();
    bringUp();
  });
  const reveal = ({ target }) => {
    const tabs = target.closest(".lm-TabBar-tab")?.closest(".slem-tabbed");
    growth.disconnect();
    if (!tabs?.contains(el)) return;
    opened = tabs;
    requestAnimationFrame(bringUp);
    growth.observe(tabs);
  };
  document.addEventListener("click", reveal);
  return () => {
    growth.disconnect();
    document.removeEventListener("click", reveal);
  };
}
