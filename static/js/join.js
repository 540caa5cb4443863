// The front door: checks that the picture will fit, and makes Back lead to the session that was started here.
import { fits, setSize } from "./game/stage.js";

const form = document.getElementById("join");
const tooSmall = document.getElementById("too-small");

function checkRoom() {
  tooSmall.hidden = fits(form.querySelector(".stage-probe"), form);
  document.getElementById("welcome").hidden = !tooSmall.hidden;
}

setSize(form);
if (tooSmall) {
  checkRoom();
  addEventListener("resize", checkRoom);
}

// Somebody who comes back on the same device should get their private link again, not only their place.
const person = form.elements.platform_id.value;
if (person) {
  try {
    form.elements.key.value = localStorage[location.pathname + person] ??= form.elements.key.value;
  } catch {
    // Storage is blocked along with cookies. The session still resumes.
  }
}

// Enter in a field would press the first button, and so give consent unasked.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});

form.addEventListener("submit", (event) => {
  if (event.submitter?.value === "playing") history.replaceState(Object.fromEntries(new FormData(form)), "");
});

addEventListener("pageshow", async () => {
  if (!history.state?.key) return;
  // Sending the same key again finds the same session.
  const reply = await fetch("", { method: "POST", body: new URLSearchParams({ ...history.state, status: "playing" }) });
  if (reply.redirected) location.replace(reply.url);
});
