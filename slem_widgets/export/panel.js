// The Export tab. Users' text reaches the page only through `value` and `textContent`.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(label, onclick, extra = "") {
  const className = `jupyter-widgets jupyter-button widget-button ${extra}`;
  return element("button", { type: "button", className, onclick }, label);
}

function render({ model, el }) {
  // Every view of this widget hears the reply, and only the one that asked should download.
  const asker = Math.random().toString(36);
  const preview = element("textarea", { readOnly: true, spellcheck: false, wrap: "off" });
  const format = element("select", { onchange: () => show() });
  const news = element("span", { className: "slem-note", role: "status" });
  const chosen = () => model.get("files")[format.selectedIndex];
  preview.setAttribute("aria-label", "Exported text");

  async function copy() {
    let copied = true;
    try {
      await navigator.clipboard.writeText(chosen().text);
    } catch {
      // A page served without HTTPS has no navigator.clipboard.
      preview.select();
      copied = document.execCommand("copy");
    }
    news.textContent = copied ? `Copied as ${chosen().label}.` : "Press Ctrl+C to copy the text.";
  }

  function copyCode() {
    format.selectedIndex = 0;
    show();
    copy();
  }

  const pages = Object.entries(model.get("pages")).map(([page, label]) =>
    button(label, () => model.send({ asker, page }), "mod-primary"),
  );
  const main = pages.length ? [...pages, button("Copy as code", copyCode)] : [];
  const others = [
    button("Copy", copy),
    button("Download", () => download(chosen().name, chosen().text)),
  ];

  function show() {
    if (!format.length) format.append(...model.get("files").map(({ label }) => new Option(label)));
    const current = model.get("current");
    preview.value = chosen()?.text ?? "Waiting for the models…";
    preview.classList.toggle("slem-stale", !current);
    for (const action of [...main, ...others]) action.disabled = !current;
    news.textContent = model.get("news");
  }

  function receive(reply, buffers) {
    if (reply.asker === asker) download(reply.name, buffers[0]);
  }

  const label = element("label", {}, "Format ", format);
  el.classList.add("slem-export");
  el.append(element("div", {}, ...main, news, label, ...others), preview);
  const changes = ["change:files", "change:current", "change:news"];
  changes.forEach((change) => model.on(change, show));
  model.on("msg:custom", receive);
  show();
  return () => {
    changes.forEach((change) => model.off(change, show));
    model.off("msg:custom", receive);
  };
}
