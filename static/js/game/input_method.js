// A browser turns an input method on only in a text field. So where the names need one, a field keeps the focus.
import { choices, game, part, shownName } from "./view.js";

const field = part("typing");
const NEEDS_ONE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/u;
// On a phone, a focused field would cover the picture with a keyboard.
const usesInputMethod = choices.some((choice) => NEEDS_ONE.test(shownName(choice))) && matchMedia("(pointer: fine)").matches;

// Safari ends a composition before it reports the key that ended it, and then only this code tells.
export const belongsToInputMethod = (event) => event.isComposing || event.keyCode === 229;

export function awaitTyping() {
  if (usesInputMethod && !game.hidden) field.focus({ preventScroll: true });
}

export function listenToInputMethod(onWord, wasTabbedTo) {
  if (!usesInputMethod) return;
  field.hidden = false;
  // The field takes the focus from the picked class, so a screen reader hears of the pick from here.
  part("confirm").setAttribute("aria-live", "polite");
  const take = (event) => {
    if (event.isComposing) return;
    const word = field.value.trim();
    field.value = "";
    if (word) onWord(word, event.timeStamp);
  };
  field.addEventListener("compositionend", take);
  field.addEventListener("input", take); // punctuation comes without a composition
  addEventListener("focusin", (event) => wasTabbedTo(event.target) || awaitTyping());
  addEventListener("click", awaitTyping);
}
