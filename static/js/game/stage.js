// The square that holds the picture.

export function setSize(root) {
  root.style.setProperty("--size", `${root.dataset.size}px`);
}

export function side(square) {
  return Math.round(square.getBoundingClientRect().width);
}

export function fits(square, root) {
  return !("mustFit" in root.dataset) || side(square) >= Number(root.dataset.size);
}

// Resizing and drawing happen in one task, so no blank is painted between two frames.
export function draw(canvas, bitmap) {
  canvas.width = bitmap.width;
  canvas.height = bitmap.height;
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
}

// The second callback comes after the browser has painted what the first one saw.
export function painted() {
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}
