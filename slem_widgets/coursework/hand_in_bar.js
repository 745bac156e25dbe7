// Users' text reaches the page only through `value` and `textContent`.

const PATIENCE_MS = 3000;
const BUTTON = "jupyter-widgets jupyter-button widget-button";
const BAR = `
  <label>Name or number <input type="text" autocomplete="off" data-lm-suppress-shortcuts="true"></label>
  <button type="button" class="${BUTTON} mod-primary" title="Download your work as one small file">Hand in</button>
  <button type="button" class="${BUTTON}" title="Add the work in a file from Hand in">Restore</button>
  <input type="file" hidden>
  <span role="status" class="tex2jax_ignore mathjax_ignore"></span>`;

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const asAscii = (text) => JSON.stringify(text).replace(/[^ -~]/g, escaped);

function render({ model, el }) {
  el.innerHTML = BAR;
  const [name, handIn, restore, picker, news] = el.querySelectorAll("input, button, span");
  // Every view of this widget hears the reply, and only the one that asked should act on it.
  const asker = Math.random().toString(36);
  let waiting = null;

  function ask(action, buffers) {
    try {
      model.send({ asker, action, student: name.value }, undefined, buffers);
    } catch {
      say("Python has stopped. You can still hand in what is on this page.", true);
    }
  }

  function say(text, warning) {
    news.textContent = text;
    news.classList.toggle("slem-warning", Boolean(warning));
  }

  function deliver(remark = "Send it to your lecturer.") {
    clearTimeout(waiting);
    if (waiting === null) return;
    waiting = null;
    const student = name.value.trim();
    const text = model.get("nameless").replace('"student":""', () => `"student":${asAscii(student)}`);
    const stem = `${student.slice(0, 40)} ${model.get("course")}`.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? ["work"];
    const file = `${stem.join("-")}.json`;
    download(file, text);
    say(`${file} is in your downloads. ${remark}`);
  }

  function receive(reply) {
    if (reply.asker !== asker) return;
    if (reply.ready) deliver();
    else say(reply.news, reply.refused);
  }

  name.maxLength = model.get("longest_name");
  name.onchange = () => ask("rename");
  handIn.onclick = () => {
    if (!name.value.trim()) {
      name.focus();
      return say("Type your name or student number first.", true);
    }
    // Python may still be dealing with the last answer. If it has stopped, the page's copy will do.
    waiting ??= setTimeout(deliver, PATIENCE_MS, "Python did not answer, so it has the work that this page last showed.");
    ask("hand in");
  };
  restore.onclick = () => picker.click();
  picker.onchange = async () => {
    // One byte too many is enough for Python to refuse it. A huge message would break the line.
    const start = await picker.files[0].slice(0, model.get("most_bytes") + 1).arrayBuffer();
    picker.value = "";
    say("Waiting for Python to read the file…");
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
