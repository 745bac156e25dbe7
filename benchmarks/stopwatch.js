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

// A message posted from an animation frame arrives once that frame has been laid out and painted.
function afterPaint(then) {
  const channel = new MessageChannel();
  channel.port1.onmessage = then;
  requestAnimationFrame(() => channel.port2.postMessage(null));
}

for (const type of ["pointermove", "pointerup"]) {
  const note = (event) => {
    if (stopwatch.trigger === type) stopwatch.began = event.timeStamp;
  };
  addEventListener(type, note, true);
}
