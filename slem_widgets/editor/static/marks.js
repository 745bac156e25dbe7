// The changes that the Assumptions tab suggests, as numbered marks. A click on a number tries one.

function drawMarks(editor) {
  const lit = editor.model.get("lit_mark");
  const drawn = editor.scene.marks.map(({ number, kind, words, text, points, spot }) => {
    const [line, head] = sketch(points, "");
    const tail = kind === "hidden" && sketch(points.toReversed(), "")[1];
    const lines = element("svg", { class: "slem-sketches" }, line, kind !== "remove" && head, tail);
    const badge = Object.assign(tag(text, spot, []), {
      title: `${words}. Click to try it.`,
      onpointerdown: (event) => event.stopPropagation(), // or the graph would take it for a drag
      onclick: () => editor.edit("try_change", number),
    });
    return element("div", { class: `slem-change ${kind} ${number === lit ? "lit" : ""}` }, lines, badge);
  });
  editor.stage.marks.replaceChildren(...drawn);
}
