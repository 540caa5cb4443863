// Grey 1/f noise: random phases, with amplitudes that fall as one over the spatial frequency.

const SIDE = 256;
const CONTRAST = 55; // the standard deviation, in grey levels
const TURNS = Array.from({ length: SIDE }, (_, k) => (2 * Math.PI * k) / SIDE);
const [COS, SIN] = [TURNS.map(Math.cos), TURNS.map(Math.sin)];

export function drawMask(canvas) {
  const frequency = (place) => Math.min(place, SIDE - place);
  const [real, imaginary] = [new Float64Array(SIDE * SIDE), new Float64Array(SIDE * SIDE)];
  for (let place = 1; place < real.length; place++) {
    const amplitude = 1 / Math.hypot(frequency(place % SIDE), frequency(Math.floor(place / SIDE)));
    const phase = Math.floor(SIDE * Math.random());
    real[place] = amplitude * COS[phase];
    imaginary[place] = amplitude * SIN[phase];
  }
  for (let row = 0; row < SIDE; row++) fourier(real, imaginary, row * SIDE, 1);
  for (let column = 0; column < SIDE; column++) fourier(real, imaginary, column, SIDE);
  const gain = CONTRAST / Math.sqrt(real.reduce((sum, value) => sum + value * value, 0) / real.length);
  const image = new ImageData(SIDE, SIDE);
  image.data.fill(255);
  real.forEach((value, place) => image.data.fill(128 + gain * value, 4 * place, 4 * place + 3));
  canvas.width = canvas.height = SIDE;
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Cooley and Tukey's transform, in place, of the SIDE values at first, first + stride, and so on.
function fourier(real, imaginary, first, stride) {
  for (let k = 0; k < SIDE; k++) {
    let reversed = 0;
    for (let bit = 1; bit < SIDE; bit *= 2) reversed = 2 * reversed + (k & bit ? 1 : 0);
    const [a, b] = [first + k * stride, first + reversed * stride];
    if (a < b) [real[a], real[b], imaginary[a], imaginary[b]] = [real[b], real[a], imaginary[b], imaginary[a]];
  }
  for (let half = 1; half < SIDE; half *= 2) {
    for (let k = 0; k < SIDE; k++) {
      if (k & half) continue;
      const a = first + k * stride;
      const b = a + half * stride;
      const turn = ((k % half) * SIDE) / (2 * half);
      const x = COS[turn] * real[b] - SIN[turn] * imaginary[b];
      const y = SIN[turn] * real[b] + COS[turn] * imaginary[b];
      real[b] = real[a] - x;
      imaginary[b] = imaginary[a] - y;
      real[a] += x;
      imaginary[a] += y;
    }
  }
}
