function whenMade(model) {
  const context = model.widget_manager.context; // only JupyterLab and Notebook have one
  const tell = () => model.send(context.localPath);
  if (context?.pathChanged?.connect(tell)) tell();
}

function render() {}
