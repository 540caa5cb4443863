import "./confirm.js";

const REFRESH_MS = 3000;

// The server would refuse a larger file too, but only after all of it was sent.
const file = document.querySelector("[data-largest] [type=file]");
file?.addEventListener("change", () => {
  const tooLarge = file.files[0]?.size > Number(file.form.dataset.largest);
  file.setCustomValidity(tooLarge ? "This file is too large. Keep only the columns id and label." : "");
  file.reportValidity();
});

// While a worker packs the set and scores the classifiers, the leaderboard follows it.
async function follow() {
  const board = document.querySelector("#board[data-busy]");
  if (!board) return;
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  const text = await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("#board");
  if (fresh) board.replaceWith(fresh);
  follow();
}
follow();
