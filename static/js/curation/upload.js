// Gathers files and folders, and sends them as one upload with a progress bar.
import { counted } from "./elements.js";
import { tar } from "./tar.js";

const byId = (id) => document.getElementById(id);
const limits = JSON.parse(byId("limits").textContent);
const [form, drop] = [byId("upload"), byId("drop")];
const chosen = new Map(); // files by their paths

function complain(text) {
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}

function sourceName() {
  const tops = [...new Set([...chosen.keys()].map((path) => path.split("/")[0]))];
  return tops.length > 2 ? `${tops[0]} and ${tops.length - 1} more` : tops.join(" and ");
}

function showChosen() {
  const bytes = [...chosen.values()].reduce((sum, file) => sum + file.size, 0);
  const size = `${(bytes / 2 ** 20).toLocaleString("en", { maximumSignificantDigits: 3 })} MB`;
  byId("chosen").hidden = !chosen.size;
  byId("chosen").firstElementChild.textContent = `${sourceName()}: ${counted(chosen.size, "file")}, ${size}`;
  byId("send").disabled = !chosen.size || bytes > limits.bytes;
  complain(bytes > limits.bytes ? limits.tooLarge : "");
}

function choose(path, file) {
  // Two folders may each have a 1.jpg, but the same file chosen twice is one.
  const twin = chosen.get(path);
  if (!twin) chosen.set(path, file);
  else if (twin.size !== file.size || twin.lastModified !== file.lastModified) choose(path.replace(/(\.\w+)?$/, " (2)$1"), file);
}

async function gather(entry) {
  if (entry.isFile) return choose(entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle)));
  const reader = entry.createReader();
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    await Promise.all(some.map(gather));
  }
}

function setSending(sending) {
  byId("sending").hidden = !sending;
  byId("send").disabled = drop.inert = sending;
  window.onbeforeunload = sending ? (event) => event.preventDefault() : null;
}

function send() {
  const body = new FormData(form);
  const [[path, file]] = chosen;
  if (chosen.size === 1 && path === file.name) body.append("files", file);
  else body.append("files", tar([...chosen].sort(([a], [b]) => (a < b ? -1 : 1))), limits.bundle);
  body.append("source", sourceName());
  const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  request.open("POST", location.pathname);
  request.responseType = "json";
  request.upload.onprogress = (event) => (form.querySelector("progress").value = event.loaded / event.total);
  request.onloadend = () => {
    setSending(false);
    if (request.response?.report) location.assign(request.response.report);
    else complain(request.response?.error ?? "The upload did not arrive. Check your connection and that you are still logged in, then try again.");
  };
  complain("");
  setSending(true);
  request.send(body);
}

for (const button of form.querySelectorAll("[data-opens]")) {
  const input = byId(button.dataset.opens);
  button.onclick = () => input.click();
  input.onchange = () => {
    for (const file of input.files) choose(file.webkitRelativePath || file.name, file);
    input.value = "";
    showChosen();
  };
}
byId("chosen").querySelector("button").onclick = () => {
  chosen.clear();
  showChosen();
};
drop.ondragover = (event) => {
  event.preventDefault();
  drop.classList.add("over");
};
drop.ondragleave = () => drop.classList.remove("over");
drop.ondrop = async (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const outcomes = await Promise.allSettled(entries.map(gather));
  showChosen();
  if (outcomes.some(({ status }) => status === "rejected")) complain("Some of these files could not be read.");
};
form.onsubmit = (event) => {
  event.preventDefault();
  send();
};
