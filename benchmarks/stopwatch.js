// Times a gesture inside the page, from the mouse event's own time stamp to a painted frame.

window.stopwatch = {
  began: 0,

  // Each goal is an expression. `changed(selector)` says whether that part differs from now, and
  // `cleared(selector)` whether something has matched it since, and no longer does.
  arm(trigger, goals, patience) {
    const html = (selector) => [...document.querySelectorAll(selector)].map((e) => e.innerHTML).join();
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
    this.began = performance.now();
    this.trigger = trigger;
    const times = goals.map((goal) => {
      const test = new Function("changed", "cleared", `return ${goal}`);
      test(changed, cleared);
      return new Promise((resolve, reject) => {
        const timer = setTimeout(reject, patience, new Error(`Never happened: ${goal}`));
        const observer = new MutationObserver(() => {
          if (!test(changed, cleared)) return;
          observer.disconnect();
          clearTimeout(timer);
          afterPaint(() => resolve(performance.now() - this.began));
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      });
    });
    this.times = Promise.all(times);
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

for (const type of ["pointermove", "pointerup"]) {
  const note = (event) => {
    if (stopwatch.trigger === type) stopwatch.began = event.timeStamp;
  };
  addEventListener(type, note, true);
}
