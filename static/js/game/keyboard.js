// Space enhances, typing picks a class, Enter confirms.
import { choices, chosen, game, moveButtons, part } from "./view.js";

const PAUSE_MS = 1200; // after which typing starts afresh
const HESITATION_MS = 250; // after which a letter may begin another name
let typed = "";
let typedAt = 0;
let starts = []; // the places in `typed` where a name may begin
let lastKey = "";
let tabbedTo = null;

export function listenToKeys({ carryOn, confirm, isCovered }) {
  addEventListener("focusin", (event) => (tabbedTo = lastKey === "Tab" ? event.target : null));
  addEventListener("pointerdown", () => (lastKey = tabbedTo = null));
  addEventListener("keydown", (event) => {
    lastKey = event.key;
    if (game.hidden || isCovered() || event.ctrlKey || event.metaKey || event.altKey) return;
    const move = moveButtons.find((button) => button.dataset.key === event.key);
    // Somebody who tabbed to a button, or to a class that is not yet picked, means that one.
    const meant = event.target === tabbedTo && tabbedTo.matches("button:enabled, input:enabled:not(:checked)") && tabbedTo;
    let action;
    if (event.key === " " && meant) action = () => meant.click();
    else if (event.key === " ") action = isMidName(event.timeStamp) ? () => type(" ", event.timeStamp) : carryOn;
    else if (event.key === "Backspace") action = () => (typed = "");
    else if (move) action = () => move.click();
    else if (event.key === "Enter" && !event.target.matches("a")) action = meant ? () => meant.click() : confirm;
    else if (event.key.length === 1) action = () => type(event.key.toLowerCase(), event.timeStamp);
    if (!action) return;
    event.preventDefault();
    // A key that is held down would race past the frame that the person wanted.
    if (!event.repeat) action();
  });
  // Firefox presses the focused button when Space comes up.
  addEventListener("keyup", (event) => event.key === " " && !game.hidden && event.preventDefault());
}

const typedSoFar = (now) => (now - typedAt < PAUSE_MS && chosen() ? typed : "");

// The space in "sea lion" must not spend a step.
function isMidName(now) {
  if (!typedSoFar(now) || chosen().disabled) return false;
  return choices.some((choice) => nameOf(choice).startsWith(`${typed} `));
}

function type(letter, now) {
  const before = typedSoFar(now);
  if (!before) starts = [0];
  else if (now - typedAt > HESITATION_MS || before === nameOf(chosen())) starts.push(before.length);
  [typed, typedAt] = [before + letter, now];
  // It takes two letters to begin another name: "dog" and "wo" picks wolf, but "cats" must not jump to shark.
  const start = starts.find((at) => typed.length - at > 1 && startingWith(typed.slice(at)).length);
  if (start !== undefined) {
    [typed, starts] = [typed.slice(start), starts.filter((at) => at >= start).map((at) => at - start)];
    pick(startingWith(typed)[0]);
  } else if (typed.length <= 2 || letter === "?") {
    // One letter, pressed again, goes round the classes that start with it.
    const round = startingWith(letter);
    const next = before === letter ? round[(round.indexOf(chosen()) + 1) % round.length] : round[0];
    [typed, starts] = [letter, [0]];
    pick(letter === "?" ? part("give-up") : next);
  }
}

function pick(choice) {
  choice?.focus();
  choice?.click();
}

const nameOf = (choice) => choice.value.toLowerCase();

function startingWith(start) {
  // A name's spaces may be left out. A whole name comes before those that it only begins.
  const found = choices.filter((choice) => [nameOf(choice), nameOf(choice).replaceAll(" ", "")].some((name) => name.startsWith(start)));
  return [...found.filter((choice) => nameOf(choice) === start), ...found.filter((choice) => nameOf(choice) !== start)];
}
