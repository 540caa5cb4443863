// Space enhances, typing picks a class, Enter confirms.
import { choices, chosen, game, moveButtons, part } from "./view.js";

const PAUSE_MS = 1200; // after which typing starts a new word
let typed = "";
let typedAt = 0;

export function listenToKeys({ carryOn, confirm }) {
  addEventListener("keydown", (event) => {
    if (game.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    const move = moveButtons.find((button) => button.dataset.key === event.key);
    let action;
    if (event.key === " ") action = isMidName(event.timeStamp) ? () => type(" ", event.timeStamp) : carryOn;
    else if (event.key === "Backspace") action = () => (typed = "");
    else if (move) action = () => move.click();
    else if (event.key === "Enter" && !event.target.matches("a, .moves button:focus-visible")) action = confirm;
    else if (event.key.length === 1) action = () => type(event.key.toLowerCase(), event.timeStamp);
    // A key that is held down would race past the frame that the person wanted.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (!action) return;
    event.preventDefault();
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
  const word = typedSoFar(now) + letter;
  const longer = word.length > 1 ? startingWith(word) : [];
  // A stray letter within a word, as in "cats", must not jump to "shark" just before Enter.
  const isStray = word.length > 2 && !longer.length && letter !== "?";
  [typed, typedAt] = [longer.length || isStray ? word : letter, now];
  if (isStray) return;
  // One letter, pressed again, goes round the classes that start with it.
  const round = startingWith(letter);
  const next = word === letter + letter ? round[(round.indexOf(chosen()) + 1) % round.length] : round[0];
  const choice = letter === "?" ? part("give-up") : (longer[0] ?? next);
  choice?.focus();
  choice?.click();
}

const nameOf = (choice) => choice.value.toLowerCase();

function startingWith(start) {
  // A name's spaces may be left out. A whole name comes before those that it only begins.
  const found = choices.filter((choice) => [nameOf(choice), nameOf(choice).replaceAll(" ", "")].some((name) => name.startsWith(start)));
  return [...found.filter((choice) => nameOf(choice) === start), ...found.filter((choice) => nameOf(choice) !== start)];
}
