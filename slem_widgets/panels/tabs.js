// The tabs lie at the foot of the screen, so one that opens would do so out of sight.

function render({ el }) {
  const reveal = ({ target }) => {
    const tabs = target.closest(".lm-TabBar-tab")?.closest(".slem-tabbed");
    if (!tabs?.contains(el)) return;
    requestAnimationFrame(() => tabs.scrollIntoView({ block: "nearest" }));
  };
  document.addEventListener("click", reveal);
  return () => document.removeEventListener("click", reveal);
}
