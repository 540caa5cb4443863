// Follows an import, and shows its report when it ends.
const bar = document.querySelector("progress");
const state = document.getElementById("state");

async function look() {
  try {
    const { status, progress } = await (await fetch(bar.dataset.address)).json();
    if (status !== "queued" && status !== "running") return location.reload();
    if (progress) bar.value = progress;
    const doing = progress ? `Importing: ${Math.floor(progress * 100)}%` : "Reading the files…";
    state.textContent = status === "queued" ? "Waiting for a worker…" : doing;
  } catch {
    state.textContent = "The site is not answering. Trying again…";
  }
  setTimeout(look, 700);
}

look();
