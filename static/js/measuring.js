// Measures the screen against a card, and then, for a size in degrees, the person's distance by their blind spot.
// It only collects lengths in CSS pixels. The server works out the rest.
import { isSameScreen, screenNow } from "./game/screen.js";

const DOT_CM = 0.7;
const CM_A_SECOND = 2.5;
const PAUSE_MS = 700; // between passes, when a press would be a slip
const LONGEST_STEP_MS = 100; // so that the dot does not jump after a stall

const part = (id) => document.getElementById(id);
const form = part("measuring");
const slider = form.elements.card_px;
const passes = [...form.querySelectorAll("[data-pass]")];
const cm = (length) => (length * slider.value) / form.dataset.cardCm;
let measuredOn; // the screen when the card matched
let done = null; // passes so far; null until they start
let offset = null; // from the square's centre to the dot's, while it moves

const showCard = () => form.style.setProperty("--card", `${slider.value}px`);

// On a phone the card grows past the bottom of the window. The slider must stay in view too.
function scrollToCard() {
  const hidden = part("card").getBoundingClientRect().bottom + 8 - innerHeight;
  if (hidden > 0) scrollBy(0, Math.min(hidden, slider.getBoundingClientRect().top));
}

function matchCard(event) {
  measuredOn = screenNow();
  for (const [name, value] of Object.entries(measuredOn)) form.elements[name].value = value;
  if (!passes.length) return;
  event.preventDefault();
  [part("card-step").hidden, part("blind-spot-step").hidden] = [true, false];
  form.style.setProperty("--dot", `${cm(DOT_CM)}px`);
  waitForStart();
  scrollTo(0, 0);
}

function waitForStart() {
  done = offset = null;
  showDot(cm(2));
  part("vanished").textContent = part("vanished").dataset.start;
  part("passes").textContent = "";
  part("vanished").focus();
}

const showDot = (at) => (part("dot").style.translate = `${-at}px`);

async function runPass() {
  part("passes").textContent = part("passes").dataset.text.replace("{number}", done + 1).replace("{total}", passes.length);
  // Each starts somewhere else, so that pressing in rhythm does not pass for seeing.
  const start = cm(1 + 2 * Math.random());
  const pass = done;
  showDot(start);
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  offset = start;
  let before = await new Promise(requestAnimationFrame);
  while (done === pass) {
    const now = await new Promise(requestAnimationFrame);
    if (done !== pass) return;
    // The card was matched at another zoom, or on another screen.
    if (!isSameScreen(measuredOn)) return backToCard();
    offset += (cm(CM_A_SECOND) * Math.min(now - before, LONGEST_STEP_MS)) / 1000;
    before = now;
    showDot(offset);
    if (part("dot").getBoundingClientRect().left < 0) {
      part("at-edge").hidden = false;
      waitForStart();
    }
  }
}

function backToCard() {
  done = offset = null;
  [part("card-step").hidden, part("blind-spot-step").hidden] = [false, true];
  slider.focus();
}

function press() {
  if (done === null) {
    part("at-edge").hidden = true;
    part("vanished").textContent = part("vanished").dataset.vanished;
    done = 0;
  } else if (offset === null) return;
  else [passes[done++].value, offset] = [offset.toFixed(1), null];
  if (done < passes.length) runPass();
  else form.submit();
}

showCard();
slider.addEventListener("input", showCard);
slider.addEventListener("change", scrollToCard);
for (const button of form.querySelectorAll("[data-nudge]")) {
  button.addEventListener("click", () => {
    slider.valueAsNumber += Number(button.dataset.nudge);
    showCard();
  });
}
form.addEventListener("submit", matchCard);
if (passes.length) {
  // The dot is caught as a key or finger goes down: a click would come only when it is lifted.
  part("vanished").addEventListener("pointerdown", press);
  addEventListener("keydown", (event) => {
    const isMeant = event.key === " " ? !event.target.matches("a, [name=cannot]") : event.key === "Enter" && event.target === part("vanished");
    if (part("blind-spot-step").hidden || !isMeant) return;
    event.preventDefault();
    if (!event.repeat) press();
  });
}
