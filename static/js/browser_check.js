// Until this marks the browser as able, the page says that it is too old. Any browser must be able to read this file.
// These are the newest features that the game needs: :has() came last in Firefox, and dvh in Chrome.
if (window.CSS && CSS.supports && CSS.supports("selector(:has(a))") && CSS.supports("height", "1dvh") && window.createImageBitmap) {
  document.documentElement.className += " able";
}
