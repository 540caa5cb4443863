// A link with no id cannot tell who has come back. So this device remembers its last session, and offers it if it is
// unfinished. It only offers, because the device may be shared. But one that was ruled out is shown again, or anybody
// could try other answers.
const notice = document.getElementById("unfinished");
const form = document.getElementById("join");

try {
  const key = localStorage[location.pathname];
  form?.addEventListener("submit", () => (localStorage[location.pathname] = form.elements.key.value));
  if (key) {
    const link = notice.querySelector("a");
    link.href = `/run/${key}/`;
    const page = new DOMParser().parseFromString(await (await fetch(link.href)).text(), "text/html");
    if (page.querySelector("#ruled-out")) location.replace(link.href);
    notice.hidden = !page.querySelector("#game, #questions, #measuring");
  }
} catch {
  // Storage is blocked along with cookies. The session's own address still resumes it.
}
