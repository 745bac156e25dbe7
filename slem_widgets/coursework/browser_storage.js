// The work's text in localStorage, which every tab at this address shares. Python does the merging.

const CLEARED = ""; // what "Start afresh" leaves, to tell the other tabs

class KeptWork extends EventTarget {
  text = ""; // the latest from Python, whether or not it could be stored
  failed = false;
  #seen = null; // what storage held when Python was last told, or last wrote
  #leaving = false;

  constructor(model) {
    super();
    this.model = model;
    this.key = `slem-work ${location.pathname} ${model.get("course")}`;
    this.asideKey = `slem-unreadable ${location.pathname} ${model.get("course")}`;
    model.on("msg:custom", (message) => {
      if (message.unreadable) this.#store(this.asideKey, this.#seen);
      if (message.text) this.#keep(message.text);
      this.dispatchEvent(new Event("change"));
    });
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== this.key) return;
      if (newValue === CLEARED) this.#leave();
      else this.#report(newValue);
    });
    this.#report(this.#read(this.key));
  }

  get unreadable() {
    return this.#read(this.asideKey);
  }

  dropUnreadable() {
    localStorage.removeItem(this.asideKey);
    this.dispatchEvent(new Event("change"));
  }

  // A new page is the sure way to leave nothing behind, such as what Undo would bring back.
  clear() {
    this.#store(this.key, CLEARED);
    this.#leave();
  }

  #leave() {
    this.#leaving = true;
    location.reload();
  }

  #keep(text) {
    this.text = text;
    if (this.#leaving) return;
    const stored = this.#read(this.key);
    if (stored === this.#seen || stored === null) {
      this.failed = !this.#store(this.key, text);
      if (!this.failed) this.#seen = text;
    } else if (stored === CLEARED) this.#leave();
    else this.#report(stored); // another tab has written, and its event has yet to come
  }

  #report(stored) {
    this.#seen = stored;
    // One letter too many is enough for Python to refuse it. A huge message would break the line.
    const found = stored?.slice(0, this.model.get("most_bytes") + 1) ?? null;
    if (!this.#leaving) this.model.send({ found });
  }

  // Storage throws when it is blocked, and a write also when it is full.
  #read(key) {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  }

  #store(key, text) {
    try {
      localStorage.setItem(key, text);
      return true;
    } catch {
      return false;
    }
  }
}
