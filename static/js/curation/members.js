// The dialog in which a class's ImageNet members are picked.
import { badge, counted, element } from "./elements.js";

const dialog = document.getElementById("members");
const search = dialog.querySelector("input");
const list = dialog.querySelector("ul");

export function pickMembers(entry, entries, imagenet, whenDone) {
  const chosen = new Set(entry.members);
  const claims = new Map(entries.filter((other) => other !== entry).flatMap((other) => other.members.map((wnid) => [wnid, other.name])));
  const tally = () => (dialog.querySelector("[role=status]").textContent = counted(chosen.size, "member"));

  function choiceOf([wnid, name]) {
    const box = element("input", { type: "checkbox", checked: chosen.has(wnid) });
    box.onchange = () => {
      if (box.checked) chosen.add(wnid);
      else chosen.delete(wnid);
      tally();
    };
    const claim = claims.has(wnid) ? [" ", badge(`in ${claims.get(wnid)}`, "warning")] : [];
    const text = element("span", {}, `${name} `, element("code", {}, wnid), ...claim);
    return element("li", {}, element("label", {}, box, text));
  }

  function show() {
    const words = search.value.toLowerCase().split(/[\s,_]+/).filter(Boolean);
    const found = imagenet.filter(([wnid, name]) => words.every((word) => `${wnid} ${name.toLowerCase()}`.includes(word)));
    // Members come first, and then an exact name: tiger before tiger shark.
    const rank = ([wnid, name]) => (chosen.has(wnid) ? 0 : name.toLowerCase().split(", ").includes(words.join(" ")) ? 1 : 2);
    list.replaceChildren(...found.sort((a, b) => rank(a) - rank(b)).map(choiceOf));
    if (!found.length) list.append(element("li", { className: "muted" }, "No ImageNet class matches."));
    list.scrollTop = 0;
  }

  dialog.querySelector("h2").textContent = `Members of “${entry.name}”`;
  dialog.onclose = () => {
    entry.members = [...chosen];
    whenDone();
  };
  search.value = "";
  search.oninput = show;
  dialog.showModal();
  show();
  tally();
}
