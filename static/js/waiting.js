// Follows the worker that is computing a page's results or its plan.
const ASK_EVERY_MS = 1500;

async function waitForResults(notice) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    // Asked again next time, if the connection is down.
    const state = await fetch(notice.dataset.url).then((reply) => reply.json()).catch(() => null);
    if (!state) continue;
    notice.querySelector("progress").value = state.progress;
    notice.querySelector("[data-queued]")?.toggleAttribute("hidden", state.is_running);
    if (!state.is_waiting) break;
  }
  // A page that somebody may be reading is not pulled from under them.
  if ("reload" in notice.dataset) return location.reload();
  notice.querySelector("[data-while]").hidden = true;
  notice.querySelector("[data-after]").hidden = false;
}

const notice = document.getElementById("waiting");
if (notice) waitForResults(notice);
