// The shared page works nothing out. It shows the frame that was drawn for a control's position.

const lookup = JSON.parse(document.getElementById("lookup").textContent);
const controls = [...document.querySelectorAll(".slem-control")];
const reset = document.getElementById("reset");

function show(frame) {
  for (const [part, numbers] of Object.entries(frame)) {
    document.getElementById(part).innerHTML = numbers.map((at) => lookup.pieces[at]).join("");
  }
}

// Also for a control that is let go, with a position of null.
function place(control, position) {
  const slider = control.querySelector("input");
  control.classList.toggle("slem-off", position === null);
  control.querySelectorAll("button").forEach((button, at) => {
    button.setAttribute("aria-pressed", at === position);
  });
  if (slider) {
    if (position === null) slider.value = slider.defaultValue;
    const label = JSON.parse(slider.dataset.labels)[position] ?? "as observed";
    control.querySelector("output").textContent = label;
    slider.setAttribute("aria-valuetext", label);
  }
}

function set(chosen, position) {
  for (const control of controls) place(control, control === chosen ? position : null);
  show(chosen ? lookup.controls[controls.indexOf(chosen)][position] : lookup.rest);
  reset.disabled = !chosen;
}

for (const control of controls) {
  const slider = control.querySelector("input");
  for (const event of ["input", "click"]) {
    slider?.addEventListener(event, () => set(control, slider.valueAsNumber));
  }
  control.querySelectorAll("button").forEach((button, at) => {
    button.onclick = () => set(button.getAttribute("aria-pressed") === "true" ? null : control, at);
  });
}
reset.onclick = () => set(null);
set(null);
