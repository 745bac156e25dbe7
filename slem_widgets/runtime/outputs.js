// After a reload, JupyterLab waits two seconds for each output's widget. If the page is busy when
// they end, it says "model not found" for good, although the widget has arrived by then.

const WIDGET_OUTPUT = "application/vnd.jupyter.widget-view+json";
const PAUSE_MS = 300; // enough for an output that is still looking to find its widget, or give up

async function whenMade(model) {
  const manager = model.widget_manager;
  if (!model.get("copied") || !manager.context) return;
  const pause = () => new Promise((done) => setTimeout(done, PAUSE_MS));
  while (manager.context && !manager.restoredStatus) await pause();
  await pause();
  for (const { outputs } of manager.context?.model.cells ?? []) {
    for (let place = 0; place < (outputs?.length ?? 0); place++) {
      const output = outputs.get(place);
      if (await isUnshown(manager, output.data[WIDGET_OUTPUT]?.model_id)) output.setData({}); // redraws
    }
  }
}

async function isUnshown(manager, id) {
  if (!manager.has_model(id)) return false;
  const views = await Promise.all(Object.values((await manager.get_model(id)).views ?? {}));
  return views.every((view) => view.options.parent);
}
