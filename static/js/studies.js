// The researcher's pages work without this. It keeps them up to date, and asks before what cannot be undone.
import "./confirm.js";

const POLL_MS = 5000;
const TYPING_PAUSE_MS = 400;

class LoggedOut extends Error {}

async function fragment(url, options) {
  const response = await fetch(url, { redirect: "manual", ...options });
  if (response.type === "opaqueredirect") throw new LoggedOut(); // the only redirect is to the login page
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function keepLive(region) {
  let shown;
  while (!region.querySelector("[data-settled]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    const news = await fragment(region.dataset.url).catch((error) => error);
    const failed = news instanceof Error;
    document.getElementById("logged-out").hidden = !(news instanceof LoggedOut);
    document.getElementById("stale").hidden = !failed || news instanceof LoggedOut;
    if (failed || news === shown) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.innerHTML = shown = news;
    const { className, textContent } = document.getElementById("new-status");
    Object.assign(document.getElementById("status-badge"), { className, textContent });
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

function keepEstimating(form) {
  const estimate = document.getElementById("estimate");
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(async () => {
      const reply = await fragment(form.dataset.estimate, { method: "POST", body: new FormData(form) }).catch(() => "");
      if (mine === timer) estimate.innerHTML = reply; // and not overtaken by later typing
    }, TYPING_PAUSE_MS));
  });
}

function guardEdits(form) {
  let isEdited = document.querySelector("[role=alert]") !== null; // a refused form is unsaved too
  form.addEventListener("input", () => (isEdited = true));
  form.addEventListener("submit", () => (isEdited = false));
  addEventListener("beforeunload", (event) => isEdited && event.preventDefault());
}

function followReduction(strip) {
  const reduction = document.querySelector(`[name=reductions][value="${CSS.escape(strip.dataset.reduction)}"]`);
  const show = () => (strip.hidden = !reduction.checked);
  reduction.addEventListener("change", show);
  show();
}

// A ready-made question is typed into the first free slot, where it can be changed like any other.
function offerReadyMade(row) {
  row.hidden = false;
  row.addEventListener("click", ({ target }) => {
    const isFree = (slot) => [...slot.querySelectorAll("[type=text], textarea")].every((field) => !field.value);
    const slot = [...document.querySelectorAll(".questions details")].find(isFree);
    if (!target.dataset.question || !slot) return;
    for (const [name, value] of Object.entries(JSON.parse(target.dataset.question))) {
      const field = slot.querySelector(`[name^=${name}]`);
      field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
    slot.open = true;
    slot.querySelector("input").focus();
    slot.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const input = document.getElementById(target.dataset.copy);
  input.select();
  await navigator.clipboard.writeText(input.value);
  target.textContent = "Copied";
});
document.querySelectorAll("#live").forEach(keepLive);
document.querySelectorAll("[data-estimate]").forEach(keepEstimating);
document.querySelectorAll(".levels").forEach(followReduction);
document.querySelectorAll(".ready-made").forEach(offerReadyMade);
document.querySelectorAll(".settings").forEach(guardEdits);
