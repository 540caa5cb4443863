// The editor of a class set. It posts the whole set as it should become, and the server says what that would change.
import { badge, counted } from "./elements.js";
import { pickMembers } from "./members.js";

const data = JSON.parse(document.getElementById("data").textContent);
const counts = new Map(data.counts);
const form = document.getElementById("editor");
// Back from the review finds the edit as it was left, unless the set has changed since.
const seen = form.elements.seen.value;
const { entries } = history.state?.seen === seen ? history.state : data;
const list = document.getElementById("classes");
const add = document.getElementById("add");
const language = document.getElementById("language");
const suggest = document.getElementById("suggest");
const shipped = new Map(data.shipped);
const atFirst = JSON.stringify(data.entries);
let leaving = false;

const part = (row, name) => row.querySelector(`[data-part=${name}]`);

function draw(focusAt, focusOn = "name") {
  list.replaceChildren(...entries.map(rowOf));
  suggest.hidden = !entries.some(suggestionFor);
  add.disabled = entries.length >= data.most;
  const row = list.children[Math.min(focusAt, entries.length - 1)];
  if (row) part(row, part(row, focusOn).disabled ? "name" : focusOn).focus();
}

function rowOf(entry, place) {
  const row = document.getElementById("class-row").content.firstElementChild.cloneNode(true);
  for (const field of ["name", "hint"]) {
    part(row, field).value = entry[field];
    part(row, field).oninput = (event) => (entry[field] = event.target.value);
  }
  if (language.value) showTranslation(row, entry);
  for (const [name, to] of [["up", place - 1], ["down", place + 1]]) {
    part(row, name).disabled = !entries[to];
    part(row, name).onclick = () => {
      entries.splice(to, 0, ...entries.splice(place, 1));
      draw(to, name);
    };
  }
  part(row, "members").textContent = counted(entry.members.length, "member");
  part(row, "members").onclick = () => pickMembers(entry, entries, data.imagenet, () => draw(place, "members"));
  part(row, "merge").disabled = entries.length < 2;
  part(row, "merge").onclick = () => merge(entry, place);
  part(row, "remove").onclick = () => {
    entries.splice(place, 1);
    draw(place);
  };
  part(row, "state").append(...badgesOf(entry));
  return row;
}

function showTranslation(row, entry) {
  part(row, "translated").hidden = false;
  for (const [field, title] of [["name", "Name"], ["hint", "Hint"]]) {
    const input = part(row, `translated-${field}`);
    input.placeholder = `${title} in ${language.selectedOptions[0].text}`;
    input.setAttribute("aria-label", input.placeholder);
    input.lang = language.value;
    input.value = entry.translations[language.value]?.[field] ?? "";
    input.oninput = () => ((entry.translations[language.value] ??= {})[field] = input.value);
  }
}

// For a class that is named like a default one, and is not yet translated.
const suggestionFor = (entry) => !entry.translations[language.value]?.name && shipped.get(entry.name.toLowerCase())?.[language.value];

function badgesOf(entry) {
  const photos = entry.was.reduce((sum, name) => sum + (counts.get(name) ?? 0), 0);
  const badges = [photos ? badge(counted(photos, "photo")) : badge("No photos", "warning")];
  if (!entry.members.length && entries.some((other) => other.members.length)) badges.push(badge("No members", "warning"));
  const members = new Set(entry.members);
  for (const other of entries) {
    if (other !== entry && other.members.some((wnid) => members.has(wnid))) {
      badges.push(badge(`Shares a member with ${other.name}`, "error"));
    }
  }
  return badges;
}

function merge(entry, place) {
  const dialog = document.getElementById("merge");
  const choice = dialog.querySelector("select");
  const others = entries.filter((other) => other !== entry);
  dialog.querySelector("h2").textContent = `Merge “${entry.name}”`;
  choice.replaceChildren(...others.map((other) => new Option(other.name)));
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (!dialog.returnValue) return;
    const heir = others[choice.selectedIndex];
    heir.members = [...new Set([...heir.members, ...entry.members])];
    heir.was.push(...entry.was);
    // Once spiders count as insects, "not spiders" would mislead.
    if (entry.name && heir.hint.toLowerCase().includes(`not ${entry.name.toLowerCase()}`)) heir.hint = "";
    entries.splice(place, 1);
    draw(entries.indexOf(heir));
  };
  dialog.showModal();
}

add.onclick = () => draw(entries.push({ name: "", hint: "", members: [], was: [], translations: {} }) - 1);
language.append(...data.languages.map(([code, name]) => new Option(name, code)));
language.onchange = () => draw();
suggest.onclick = () => {
  for (const entry of entries.filter(suggestionFor)) {
    const { name, hint } = suggestionFor(entry);
    entry.translations[language.value] = { name, hint: entry.translations[language.value]?.hint || (entry.hint && hint) };
  }
  draw(0, "translated-name");
};
document.getElementById("sort").onclick = () => {
  entries.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  draw();
};
document.getElementById("cancel").onclick = () => {
  leaving = true;
};
form.onsubmit = () => {
  form.elements.entries.value = JSON.stringify(entries);
  history.replaceState({ entries, seen }, "");
  leaving = true;
};
addEventListener("beforeunload", (event) => {
  if (!leaving && (data.unsaved || JSON.stringify(entries) !== atFirst)) event.preventDefault();
});
draw();
