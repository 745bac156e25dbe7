// Jupyter's servers leave Nagle's algorithm on. So after "busy" they hold back the kernel's reply
// until the browser acknowledges that, and in a steady exchange TCP delays this by 40 ms. Anything
// that the page sends carries the acknowledgement, so during a drag it sends a word now and then.

const ACKNOWLEDGE_MS = 3;
const STEADY_MS = 50; // after a longer silence, TCP acknowledges at once
const PROMPT_MS = 25; // where "busy" takes longer, the words would cost more than they save

// `inHand()` says whether a slider is being dragged. Returns a function that stops all this.
function acknowledgeReplies(kernel, inHand, sendWord) {
  let move, timer; // the move whose reply is awaited
  let [heardAt, owing] = [-Infinity, false];

  function sent({ header, content }) {
    const now = performance.now();
    owing = false;
    if (content.data?.method !== "update" || !inHand()) return;
    finish();
    if (now - heardAt < STEADY_MS) move = { id: header.msg_id, at: now };
  }

  function heard({ parent_header, content }) {
    [heardAt, owing] = [performance.now(), true];
    if (!move) return;
    if (content.execution_state === "idle" && parent_header.msg_id === move.id) finish();
    else if (heardAt - move.at < PROMPT_MS) timer ??= setInterval(acknowledge, ACKNOWLEDGE_MS);
  }

  // A word is itself answered, so the words must end with the drag even if "idle" is lost.
  function acknowledge() {
    if (!inHand()) finish();
    else if (owing) sendWord();
  }

  function finish() {
    clearInterval(timer);
    move = timer = undefined;
  }

  const watch = (_, { msg, direction }) => (direction === "send" ? sent(msg) : heard(msg));
  kernel?.anyMessage?.connect(watch);
  return () => {
    finish();
    kernel?.anyMessage?.disconnect(watch);
  };
}
