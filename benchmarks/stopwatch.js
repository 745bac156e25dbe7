// Times a gesture inside the page, from the mouse event's own time stamp to a painted frame.

const html = (selector) => [...document.querySelectorAll(selector)].map((part) => part.outerHTML).join();
const EVERY_CHANGE = { subtree: true, childList: true, attributes: true };
const traffic = { messages: 0, bytes: 0 }; // from the kernel

window.stopwatch = {
  began: 0,

  // Each goal is an expression. `changed(selector)` says whether that part differs from now, and
  // `cleared(selector)` whether something has matched it since, and no longer does. `replied()` says
  // whether the kernel has sent anything since.
  arm(trigger, goals, patience) {
    const [before, seen] = [new Map(), new Set()];
    const changed = (selector) => {
      if (!before.has(selector)) before.set(selector, html(selector));
      return before.get(selector) !== html(selector);
    };
    const cleared = (selector) => {
      if (!document.querySelector(selector)) return seen.has(selector);
      seen.add(selector);
      return false;
    };
    const heard = traffic.messages;
    const replied = () => traffic.messages > heard + 1; // the first says only that it is busy
    this.began = performance.now();
    this.trigger = trigger;
    const times = goals.map((goal) => {
      const test = new Function("changed", "cleared", "replied", `return ${goal}`);
      test(changed, cleared, replied);
      return new Promise((resolve, reject) => {
        const timer = setTimeout(reject, patience, new Error(`Never happened: ${goal}`));
        const observer = new MutationObserver(() => {
          if (!test(changed, cleared, replied)) return;
          observer.disconnect();
          clearTimeout(timer);
          afterPaint(() => resolve(performance.now() - this.began));
        });
        observer.observe(document.body, EVERY_CHANGE);
      });
    });
    this.times = Promise.all(times);
  },

  // Until `stop`, notes each frame that paints a change to this part, and the messages so far.
  follow(selector) {
    const [start, paints] = [{ ...traffic }, []];
    let [last, due] = [start, false];
    const observer = new MutationObserver((changes) => {
      if (due || !changes.some(({ target }) => target.closest?.(selector))) return;
      due = true;
      afterPaint(() => {
        [last, due] = [{ ...traffic }, false];
        paints.push(performance.now());
      });
    });
    observer.observe(document.body, EVERY_CHANGE);
    this.stop = () => {
      observer.disconnect();
      const [messages, bytes] = [last.messages - start.messages, last.bytes - start.bytes];
      return { paints: paints.map((at) => at - this.began), messages, bytes };
    };
  },
};

// Resize observers run just before a frame is painted, and a message posted there arrives after.
// An animation frame would come one frame late for bqplot, which draws inside animation frames.
function afterPaint(then) {
  const [channel, probe] = [new MessageChannel(), document.createElement("div")];
  probe.style.cssText = "position: fixed; top: 0; width: 1px; height: 1px; contain: strict";
  const observer = new ResizeObserver(() => channel.port2.postMessage(null));
  channel.port1.onmessage = () => {
    then();
    observer.disconnect();
    probe.remove();
  };
  document.documentElement.append(probe);
  observer.observe(probe);
}

for (const type of ["pointermove", "pointerup", "keydown", "change"]) {
  const note = (event) => {
    if (stopwatch.trigger === type) stopwatch.began = event.timeStamp;
  };
  addEventListener(type, note, true);
}

// The kernel's socket is open already, and is found when the page next sends on it.
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  this.addEventListener("message", count);
  send.call(this, data);
};

function count({ data }) {
  traffic.messages += 1;
  traffic.bytes += data.byteLength ?? data.length;
}
