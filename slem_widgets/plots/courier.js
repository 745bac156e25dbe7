// Gives marks the coordinates that came in one message: an x and a y buffer for each id.

function whenMade(model) {
  model.on("msg:custom", async (ids, buffers) => {
    const numbers = ({ buffer, byteOffset, byteLength }) =>
      new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength));
    const marks = await Promise.all(ids.map((id) => model.widget_manager.get_model(id)));
    marks.forEach((mark, at) => mark.set_state({ x: numbers(buffers[2 * at]), y: numbers(buffers[2 * at + 1]) }));
  });
}
