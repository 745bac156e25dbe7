// Saving the graph as a PNG: the SVG that Python draws for reports, on white in any theme.

async function downloadPicture(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(4, 6000 / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  const href = URL.createObjectURL(await new Promise((done) => canvas.toBlob(done)));
  element("a", { href, download: "dag.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
