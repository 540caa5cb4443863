import "./waiting.js";

document.getElementById("copy-methods")?.addEventListener("click", async ({ target }) => {
  const text = document.getElementById("methods-text");
  getSelection().selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent);
  target.textContent = "Copied";
});
