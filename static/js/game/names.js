// Finds classes by the names that the person sees, however their accents were typed, or left out.
import { choices, shownName } from "./view.js";

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ł: "l", ı: "i", ς: "σ", "’": "'" };

// Lower case, with each accent as a mark of its own: a letter may arrive composed or in two parts.
const tidy = (text) => text.normalize("NFKD").toLowerCase();
export const plain = (text) => tidy(text).replace(/[\u0300-\u036f]/g, "").replace(/./gu, (letter) => PLAIN[letter] ?? letter);
export const nameOf = (choice) => plain(shownName(choice));

// A name's spaces may be left out, and without a German keyboard, Bär is typed "baer".
function spellingsOf(choice) {
  const names = [nameOf(choice), plain(tidy(shownName(choice)).replace(/([aou])\u0308/g, "$1e"))];
  return [...names, ...names.map((name) => name.replaceAll(" ", ""))];
}

// A whole name comes before those that it only begins, and then one whose accents are as typed.
export function startingWith(start) {
  const found = choices.filter((choice) => spellingsOf(choice).some((name) => name.startsWith(plain(start))));
  const isAsTyped = (choice) => tidy(start) !== plain(start) && tidy(shownName(choice)).startsWith(tidy(start));
  const rank = (choice) => 2 * (nameOf(choice) === plain(start)) + isAsTyped(choice);
  return found.sort((one, other) => rank(other) - rank(one));
}

// An input method gives whole words, which may be a part of the name (虎 for 老虎) or more than it (小狗 for 狗).
export function meantBy(word) {
  const within = choices.filter((choice) => choice.value && nameOf(choice).includes(plain(word)));
  const around = choices.filter((choice) => choice.value && plain(word).includes(nameOf(choice)));
  return startingWith(word)[0] ?? [within, around].find((found) => found.length === 1)?.[0];
}
