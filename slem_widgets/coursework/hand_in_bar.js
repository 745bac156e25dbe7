// Users' text reaches the page only through `value` and `textContent`.

const BUTTON = "jupyter-widgets jupyter-button widget-button";
const BAR = `
  <label>Name or number <input type="text" autocomplete="off" data-lm-suppress-shortcuts="true"></label>
  <button type="button" class="${BUTTON} mod-primary" title="Download your work as one small file">Hand in</button>
  <button type="button" class="${BUTTON}" title="Add the work in a file from Hand in">Restore</button>
  <input type="file" hidden>
  <span role="status" class="tex2jax_ignore mathjax_ignore"></span>`;

function render({ model, el }) {
  el.innerHTML = BAR;
  const [name, handIn, restore, picker, news] = el.querySelectorAll("input, button, span");
  // Every view of this widget hears the reply, and only the one that asked should act on it.
  const asker = Math.random().toString(36);
  const ask = (action, buffers) => model.send({ asker, action, student: name.value }, undefined, buffers);

  function say(text, warning) {
    news.textContent = text;
    news.classList.toggle("slem-warning", Boolean(warning));
  }

  function receive(reply, buffers) {
    if (reply.asker !== asker) return;
    say(reply.news, reply.refused);
    if (!reply.file) return;
    const href = URL.createObjectURL(new Blob(buffers, { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: reply.file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  name.maxLength = model.get("longest_name");
  name.onchange = () => ask("rename");
  handIn.onclick = () => ask("hand in");
  restore.onclick = () => picker.click();
  picker.onchange = async () => {
    // One byte too many is enough for Python to refuse it. A huge message would break the line.
    const start = await picker.files[0].slice(0, model.get("most_bytes") + 1).arrayBuffer();
    picker.value = "";
    ask("restore", [start]);
  };

  const listeners = {
    "change:student": () => (name.value = model.get("student")),
    "change:problem": () => say(model.get("problem"), true),
  };
  for (const show of Object.values(listeners)) show();
  const events = Object.entries({ ...listeners, "msg:custom": receive });
  for (const [event, listener] of events) model.on(event, listener);
  return () => events.forEach(([event, listener]) => model.off(event, listener));
}
