// The live widget's side of its still: the second output, which is what a saved notebook shows.

// JupyterLab forgets display ids when a page is reloaded. The kernel's updates would then miss
// the output, and an old answer would be saved.
function writeIntoNotebook(model) {
  const { data, metadata } = model.get("output");
  for (const { outputs } of model.widget_manager.context?.model.cells ?? []) {
    for (let place = 0; place < (outputs?.length ?? 0); place++) {
      const shown = outputs.get(place);
      if (shown.metadata.slem_still !== model.get("name")) continue;
      const same = shown.data["text/html"] === data["text/html"] && shown.metadata.slem_work === metadata.slem_work;
      if (!same) outputs.set(place, { output_type: "display_data", data, metadata });
    }
  }
}

// One of the two is hidden: the still, or else a widget that was rebuilt with no kernel behind it.
async function render({ model }) {
  const still = `.slem-still-${model.get("name")}`;
  const live = (await wholeModel(model)).comm_live;
  const hidden = live
    ? `${still}, .jp-OutputArea-child:has(> .jp-RenderedHTML > ${still})`
    : `.jp-OutputArea-child:has(+ * ${still})`;
  const style = document.createElement("style");
  style.textContent = `${hidden} { display: none; }`;
  document.head.append(style);
  const write = () => writeIntoNotebook(model);
  model.on("change:output", write);
  if (live) write();
  return () => {
    style.remove();
    model.off("change:output", write);
  };
}
