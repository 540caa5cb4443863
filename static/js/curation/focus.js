// A click on the photo makes that point its focus, and saves the form.
const overlay = document.querySelector(".focusable svg");
const field = document.getElementById("id_focus");

overlay.addEventListener("click", (event) => {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM().inverse());
  const { width, height } = overlay.viewBox.baseVal;
  if (point.x < 0 || point.y < 0 || point.x >= width || point.y >= height) return; // the grey beside the photo
  field.value = `${Math.floor(point.x)}, ${Math.floor(point.y)}`;
  field.form.requestSubmit();
});
