// Space enhances, typing picks a class, Enter confirms.
import { belongsToInputMethod, listenToInputMethod } from "./input_method.js";
import { meantBy, nameOf, plain, startingWith } from "./names.js";
import { choices, chosen, game, moveButtons, part } from "./view.js";

const PAUSE_MS = 1200; // after which typing starts afresh
const HESITATION_MS = 250; // after which a letter may begin another name
const WORD_PAUSE_MS = 3000; // an input method takes longer for each piece of a name
let typed = "";
let typedAt = 0;
let starts = []; // the places in `typed` where a name may begin
let lastKey = "";
let tabbedTo = null;

export function listenToKeys({ carryOn, confirm, isCovered }) {
  addEventListener("focusin", (event) => (tabbedTo = lastKey === "Tab" && event.target !== part("typing") ? event.target : null));
  listenToInputMethod((word, now) => isCovered() || typeWord(word, now), (element) => element === tabbedTo);
  addEventListener("pointerdown", () => (lastKey = tabbedTo = null));
  addEventListener("keydown", (event) => {
    lastKey = event.key;
    if (game.hidden || isCovered() || isShortcut(event) || belongsToInputMethod(event)) return;
    const move = moveFor(event.key);
    // Somebody who tabbed to a button, or to a class that is not yet picked, means that one.
    const meant = event.target === tabbedTo && tabbedTo.matches("button:enabled, input:enabled:not(:checked)") && tabbedTo;
    let action;
    if (event.key === " " && meant) action = () => meant.click();
    else if (event.key === " ") action = isMidName(event.timeStamp) ? () => type(" ", event.timeStamp) : carryOn;
    else if (event.key === "Backspace") action = () => (typed = "");
    else if (move) action = () => move.click();
    else if (event.key === "Enter" && !event.target.matches("a")) action = meant ? () => meant.click() : confirm;
    else if ([...event.key].length === 1) action = () => type(event.key.toLowerCase(), event.timeStamp);
    if (!action) return;
    event.preventDefault();
    // A key that is held down would race past the frame that the person wanted.
    if (!event.repeat) action();
  });
  // Firefox presses the focused button when Space comes up.
  addEventListener("keyup", (event) => event.key === " " && !game.hidden && event.preventDefault());
}

// AltGr, which Windows reports as Ctrl and Alt, and a Mac's Option key make letters such as ł and ç.
function isShortcut(event) {
  const makesLetter = event.getModifierState("AltGraph") || (!event.ctrlKey && /^[^\0-\x7f]$/u.test(event.key));
  return event.metaKey || ((event.ctrlKey || event.altKey) && !makesLetter);
}

const moveFor = (key) => moveButtons.find((button) => button.dataset.key === key);
const typedSoFar = (now) => (now - typedAt < PAUSE_MS && chosen() ? typed : "");

// The space in "sea lion" must not spend a step.
function isMidName(now) {
  if (!typedSoFar(now) || chosen().disabled) return false;
  return choices.some((choice) => nameOf(choice).startsWith(`${plain(typed)} `));
}

function type(letter, now) {
  const before = typedSoFar(now);
  // An accent that follows its letter is no letter of its own.
  if (!plain(letter)) return before && pick(startingWith((typed = (before + letter).normalize()))[0]);
  if (!before) starts = [0];
  else if (now - typedAt > HESITATION_MS || plain(before) === nameOf(chosen())) starts.push(before.length);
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

// What an input method hands over: a word, a piece of one, or its own form of a punctuation mark.
function typeWord(word, now) {
  const mark = plain(word).replace("。", ".");
  if (mark === "?") return pick(part("give-up"));
  if (moveFor(mark)) return moveFor(mark).click();
  const before = now - typedAt < WORD_PAUSE_MS && chosen() ? typed : "";
  [typed, typedAt, starts] = [startingWith(before + word).length ? before + word : word, now, [0]];
  pick(meantBy(typed));
}

function pick(choice) {
  choice?.focus();
  choice?.click();
}
