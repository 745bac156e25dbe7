// Jupyter's servers leave Nagle's algorithm on. So after "busy" they hold back the kernel's reply
// until the browser acknowledges that, and in a steady exchange TCP delays this by 40 ms. Anything
// that the page sends carries the acknowledgement, so during a drag it sends a word now and then.

const ACKNOWLEDGE_MS = 8;
const STEADY_MS = 50; // after a longer silence, TCP acknowledges at once

// `inHand()` says whether the message being sent is a slider's. Returns a function that stops this.
function acknowledgeReplies(kernel, inHand, sendWord) {
  let awaited, timer;
  let [heardAt, owing] = [-Infinity, false];

  function watch(_, { msg, direction }) {
    if (direction === "recv") {
      [heardAt, owing] = [performance.now(), true];
      const done = msg.content.execution_state === "idle" && msg.parent_header.msg_id === awaited;
      if (done) clearInterval(timer);
      return;
    }
    owing = false;
    if (msg.content.data?.method === "update" && performance.now() - heardAt < STEADY_MS && inHand()) {
      awaited = msg.header.msg_id;
      clearInterval(timer);
      timer = setInterval(acknowledge, ACKNOWLEDGE_MS);
    }
  }

  // A word is itself answered, so without an end it would go on for ever if "idle" were lost.
  function acknowledge() {
    if (!inHand()) clearInterval(timer);
    else if (owing) sendWord();
  }

  kernel?.anyMessage?.connect(watch);
  return () => {
    clearInterval(timer);
    kernel?.anyMessage?.disconnect(watch);
  };
}
