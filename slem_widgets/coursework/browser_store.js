// "Start afresh", and what a student must know about their kept work.

const LOOK_MS = 500;
const button = (name, label, look = "") =>
  `<button type="button" name="${name}" class="jupyter-widgets jupyter-button widget-button ${look}">${label}</button>`;
const PARTS = `
  ${button("afresh", "Start afresh")}
  <span data-part="calm" class="slem-note slem-small" hidden>Kept in this browser</span>
  <p role="alert" data-part="failed" class="slem-warning" hidden>This browser's storage is blocked or full, so
    new work will not outlast this page. Press Hand in before you leave, and Restore next time.</p>
  <p role="alert" data-part="unreadable" hidden><span class="slem-warning">Earlier work in this browser could not be
    read.</span> Restore your last hand-in file, or show your lecturer. ${button("salvage", "Download what was there")}</p>
  <p role="alert" data-part="renamed" hidden><span class="tex2jax_ignore mathjax_ignore"></span> ${button("noted", "OK")}</p>
  <dialog data-part="asking" aria-label="Start afresh?">
    <h2>Start afresh?</h2>
    <p>This clears the name and all the work from this browser, in every tab, for the next person.
      First download a copy, from which Restore can bring it all back.</p>
    <div>${button("cancel", "Cancel")}${button("copy", "Download a copy")}${button("clear", "Clear it all")}</div>
  </dialog>
  <dialog data-part="stopped" role="alertdialog" aria-label="The classroom has stopped">
    <h2>The classroom has stopped, or cannot be reached</h2>
    <p data-part="kept">Your work is kept in this browser. Reload the page when the classroom is back.</p>
    <p data-part="unkept" class="slem-warning">This browser could not keep your work. Download it before you
      reload, and then use Restore.</p>
    <div>${button("rescue", "Download my work")}${button("reload", "Reload", "mod-primary")}</div>
  </dialog>`;

let work;

function whenMade(model) {
  work = new KeptWork(model);
}

async function render({ model, el }) {
  const whole = await wholeModel(model);
  el.innerHTML = PARTS;
  const part = (name) => el.querySelector(`[data-part=${name}], [name=${name}]`);
  const downloadWork = () => download(`${model.get("course")}-copy.json`, work.text);
  const actions = {
    afresh() {
      part("clear").disabled = true;
      part("asking").showModal();
    },
    copy() {
      downloadWork();
      part("clear").disabled = false;
    },
    salvage() {
      download("unreadable-work.txt", work.unreadable);
      work.dropUnreadable();
    },
    cancel: () => part("asking").close(),
    clear: () => work.clear(),
    noted: () => (part("renamed").hidden = true),
    rescue: downloadWork,
    reload: () => location.reload(),
  };
  for (const [name, act] of Object.entries(actions)) part(name).onclick = act;

  function show() {
    part("failed").hidden = part("unkept").hidden = !work.failed;
    part("kept").hidden = part("calm").hidden = work.failed || !work.text;
    part("unreadable").hidden = !work.unreadable;
    part("afresh").disabled = part("rescue").disabled = !work.text;
  }

  let owner;
  function askIfRenamed({ renamed }) {
    if (!renamed) return;
    const [before, now] = renamed;
    const putBack = !part("renamed").hidden && now === owner;
    part("renamed").hidden = putBack;
    owner = before;
    part("renamed").firstChild.textContent =
      `The work of “${before}” is now under “${now}”. If it is not yours, put the name back and press Start afresh.`;
  }

  let looksWithoutPython = 0; // one is let pass, as a blink of the network
  function look() {
    looksWithoutPython = isGone(whole) || isUnconnected(whole) ? looksWithoutPython + 1 : 0;
    if (looksWithoutPython < 2) part("stopped").close();
    else if (el.isConnected && !document.querySelector("[data-part=stopped][open]")) part("stopped").showModal();
  }

  const timer = setInterval(look, LOOK_MS);
  work.addEventListener("change", show);
  model.on("msg:custom", askIfRenamed);
  show();
  return () => {
    clearInterval(timer);
    work.removeEventListener("change", show);
    model.off("msg:custom", askIfRenamed);
  };
}
