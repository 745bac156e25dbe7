// The state of a page's line to Python. Both take a widget's whole model.

// A restart or a shutdown ends every comm, and only some hosts mark the model.
const isGone = (whole) => !whole.comm_live || whole.comm?.jsServicesComm?.isDisposed;

const isUnconnected = (whole) =>
  ["connecting", "disconnected"].includes(whole.widget_manager.kernel?.connectionStatus);
