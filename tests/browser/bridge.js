function render({ model }) {
  const waiting = new Map();
  model.on("msg:custom", ({ id, reply }) => waiting.get(id)?.(JSON.parse(reply)));
  window.slemKernel = (code, patience) =>
    new Promise((resolve) => {
      const id = Math.random(); // every page hears every reply
      waiting.set(id, resolve);
      setTimeout(resolve, patience, { error: `The kernel did not finish: ${code}` });
      model.send({ id, code });
    });
}
