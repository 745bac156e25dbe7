// The live widget's side of its still: the second output, which is what a saved notebook shows.

// JupyterLab forgets display ids when a page is reloaded. The kernel's updates would then miss
// the output, and an old answer would be saved.
function writeIntoNotebook(model) {
  const data = model.get("bundle");
  for (const { outputs } of model.widget_manager.context?.model.cells ?? []) {
    for (let place = 0; place < (outputs?.length ?? 0); place++) {
      const { metadata, data: shown } = outputs.get(place);
      const ours = metadata.slem_still === model.get("name");
      if (ours && shown["text/html"] !== data["text/html"]) {
        outputs.set(place, { output_type: "display_data", data, metadata });
      }
    }
  }
}

function render({ model }) {
  const still = `.slem-still-${model.get("name")}`;
  const hiding = document.createElement("style");
  hiding.textContent = `${still}, .jp-OutputArea-child:has(> .jp-RenderedHTML > ${still}) { display: none; }`;
  document.head.append(hiding);
  const write = () => writeIntoNotebook(model);
  model.on("change:bundle", write);
  write();
  return () => {
    hiding.remove();
    model.off("change:bundle", write);
  };
}

export default { render };
