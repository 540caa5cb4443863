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
    if (event.key === " ") action = carryOn;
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

function type(letter, now) {
  const word = (now - typedAt < PAUSE_MS && chosen() ? typed : "") + letter;
  const longer = word.length > 1 ? startingWith(word) : [];
  [typed, typedAt] = [longer.length ? word : letter, now];
  // One letter, pressed again, goes round the classes that start with it.
  const round = startingWith(letter);
  const next = word === letter + letter ? round[(round.indexOf(chosen()) + 1) % round.length] : round[0];
  const choice = letter === "?" ? part("give-up") : (longer[0] ?? next);
  choice?.focus();
  choice?.click();
}

function startingWith(start) {
  // Without spaces, since Space enhances. A whole name comes before those that it only begins.
  const name = (choice) => choice.value.toLowerCase().replaceAll(" ", "");
  const found = choices.filter((choice) => name(choice).startsWith(start));
  return [...found.filter((choice) => name(choice) === start), ...found.filter((choice) => name(choice) !== start)];
}
