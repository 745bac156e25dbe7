// Goes before each widget's own script.

const wholeModel = (model) => model.widget_manager.get_model(model.get("_id"));

// If a script takes over two seconds to load, anywidget drops every later message from Python.
// An empty message finds out whether it does. If so, ipywidgets' own handler takes over.
async function initialize({ model }) {
  const whole = await wholeModel(model);
  whole._handle_comm_msg({ content: { data: {} } }).catch(() => {
    const base = Object.getPrototypeOf(whole.constructor).prototype;
    whole.comm?.on_msg(base._handle_comm_msg.bind(whole));
    whole.comm?.send({ method: "request_state" });
  });
  if (typeof whenMade === "function") whenMade(model);
}
