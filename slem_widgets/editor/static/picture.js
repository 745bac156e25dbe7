// Saving the graph as a PNG: Cytoscape's own image, with the small print painted over it.

async function downloadPicture(stage, paper) {
  const [box, margin] = [stage.cy.elements().boundingBox(), 24];
  const scale = Math.min(3, 6000 / Math.max(box.w, box.h));
  const graph = await stage.cy.png({ output: "blob-promise", full: true, scale });
  const [width, height] = [box.w, box.h].map((side) => Math.ceil((side + 2 * margin) * scale));
  const canvas = element("canvas", { width, height });
  const brush = canvas.getContext("2d");
  brush.fillStyle = paper;
  brush.fillRect(0, 0, width, height);
  brush.drawImage(await createImageBitmap(graph), margin * scale, margin * scale);
  brush.setTransform(scale, 0, 0, scale, (margin - box.x1) * scale, (margin - box.y1) * scale);
  Object.assign(brush, { textAlign: "center", textBaseline: "middle" });
  for (const label of stage.layer.querySelectorAll("span:not(.suggestion, .refused)")) {
    const look = getComputedStyle(label);
    const [x, y] = [parseFloat(label.style.left), parseFloat(label.style.top)];
    brush.font = `${look.fontStyle} ${look.fontWeight} ${look.fontSize} ${look.fontFamily}`;
    const most = parseFloat(label.style.maxWidth) || Infinity;
    const across = Math.min(brush.measureText(label.textContent).width, most);
    brush.fillStyle = look.backgroundColor;
    brush.fillRect(x - across / 2 - 1, y - 6.5, across + 2, 13);
    brush.fillStyle = look.color;
    brush.fillText(label.textContent, x, y + 0.5, across);
  }
  const href = URL.createObjectURL(await new Promise((done) => canvas.toBlob(done)));
  element("a", { href, download: "dag.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
