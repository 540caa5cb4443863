// Selecting photos in the grid: one at a time, a run with Shift, the page, or all that match.
import { counted } from "./elements.js";

const filter = document.getElementById("filter");
for (const list of filter?.querySelectorAll("select") ?? []) list.addEventListener("change", () => filter.submit());
document.querySelector(".labels [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
if (document.getElementById("actions")) enableSelection(document.getElementById("selection"));

function enableSelection(form) {
  const boxes = [...form.querySelectorAll("[name=photo]")];
  const wholePage = document.getElementById("whole-page");
  const { all, to } = form.elements;
  const count = () => (all.checked ? Number(form.dataset.total) : boxes.filter((box) => box.checked).length);
  let last;

  function update() {
    wholePage.checked = boxes.every((box) => box.checked);
    all.checked &&= wholePage.checked;
    document.getElementById("count").textContent = count() ? `${counted(count(), "photo")} selected` : "";
    document.getElementById("actions").hidden = !count();
  }

  boxes.forEach((box, place) => {
    // On the label, since Firefox does not pass a click with Shift on to the box.
    box.parentElement.addEventListener("click", (event) => {
      if (event.target !== box) {
        event.preventDefault();
        box.checked = !box.checked;
      }
      if (event.shiftKey && last !== undefined) {
        for (const other of boxes.slice(Math.min(last, place), Math.max(last, place) + 1)) other.checked = box.checked;
      }
      last = place;
      update();
    });
  });
  for (const control of [wholePage, all]) {
    control.addEventListener("change", () => {
      for (const box of boxes) box.checked = control.checked;
      update();
    });
  }
  for (const button of form.querySelectorAll("[name=action]")) {
    button.addEventListener("click", () => (to.required = button.value === "relabel"));
  }
  // Enter on a checkbox would press the first button.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.type === "checkbox") event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    const { value, textContent } = event.submitter;
    const question = `${textContent} ${counted(count(), "photo")}${value === "delete" ? " for good" : ""}?`;
    if ((value === "delete" || all.checked) && !confirm(question)) event.preventDefault();
  });
  addEventListener("pageshow", update);
}
