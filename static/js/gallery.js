import { startReplay } from "./replay.js";

// Crisp pixels stay on from page to page, until the tab closes.
const crisp = document.querySelector("#crisp");
if (crisp) {
  const apply = () => document.body.classList.toggle("crisp", crisp.checked);
  crisp.addEventListener("change", () => {
    apply();
    sessionStorage.crisp = crisp.checked;
  });
  crisp.checked = sessionStorage.crisp === "true";
  apply();
}

// Pointing at a crop shows its place on the original.
for (const link of document.querySelectorAll("[data-box]")) {
  const path = link.closest("[data-photo]").querySelector(".original path");
  for (const event of ["pointerenter", "focus"]) link.addEventListener(event, () => path.setAttribute("d", link.dataset.box));
  for (const event of ["pointerleave", "blur"]) link.addEventListener(event, () => path.setAttribute("d", ""));
}

// On a phone, a row of filters scrolls sideways.
for (const chip of document.querySelectorAll(".filters [aria-current]")) chip.parentElement.scrollLeft = chip.offsetLeft - 80;

for (const replay of document.querySelectorAll("[data-replay]:has(ol)")) startReplay(replay);
