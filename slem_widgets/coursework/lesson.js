// "Run All Cells" leaves the reader on the last cell, past all the answers.

let taken = false;

async function render({ model, el }) {
  if (taken) return; // this is the view at the lesson's foot, or one that has scrolled back in
  taken = true;
  for (let frames = 0; !el.isConnected && frames < 120; frames++) await new Promise(requestAnimationFrame);
  const notebook = el.closest(".jp-Notebook");
  const cells = model.widget_manager.context?.model.cells;
  const active = notebook?.querySelector(".jp-Cell.jp-mod-active");
  if (!active || Number(active.dataset.windowedListIndex) !== cells?.length - 1) return;
  notebook.querySelector(".jp-WindowedPanel-outer")?.scrollTo(0, 0);
}
