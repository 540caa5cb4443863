// Steps through a trial or a search path. A frame's words change with its picture, never before.

const WHOLE_REPLAY_MS = 9000;
const LONGEST_FRAME_MS = 700;

export function startReplay(root) {
  const part = (selector) => root.querySelector(selector);
  const frames = [...root.querySelectorAll("ol > li")];
  const slider = part("[type=range]");
  const button = part("[data-play]");
  const pictures = new Map();
  let playing = null; // names the run in progress, so that an older one ends

  function picture(step) {
    if (!pictures.has(step)) {
      const loading = fetch(frames[step].dataset.src).then(async (response) => {
        if (!response.ok) throw new Error(response.statusText);
        const blob = await response.blob();
        return { url: URL.createObjectURL(blob), bytes: blob.size };
      });
      loading.catch(() => pictures.delete(step));
      pictures.set(step, loading);
    }
    return pictures.get(step);
  }

  function cost(bytes) {
    const whole = Number(root.dataset.originalBytes);
    if (!whole) return "";
    const ratio = (bytes / whole).toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
    return `${bytes.toLocaleString("en")} bytes · ${ratio} · `;
  }

  async function show(step) {
    slider.value = step;
    const found = await picture(step).catch(() => null);
    if (slider.valueAsNumber !== step) return;
    if (!found) {
      stop();
      part("[data-note]").textContent = "This frame could not be loaded.";
      return;
    }
    const frame = frames[step];
    part(".stimulus").src = found.url;
    part(".locator path").setAttribute("d", frame.dataset.outline);
    part("[data-note]").textContent = frame.textContent;
    part("[data-measures]").textContent = cost(found.bytes) + frame.dataset.size;
    part("[data-step]").textContent = `${step} / ${frames.length - 1}`;
    slider.setAttribute("aria-valuetext", `Step ${step}: ${frame.textContent}`);
  }

  function stop() {
    playing = null;
    button.textContent = slider.valueAsNumber === frames.length - 1 ? "Replay" : "Play";
  }

  async function play() {
    const run = (playing = Symbol());
    const pause = Math.min(LONGEST_FRAME_MS, WHOLE_REPLAY_MS / frames.length);
    button.textContent = "Pause";
    for (let step = (slider.valueAsNumber + 1) % frames.length; playing === run; step++) {
      await show(step);
      if (step === frames.length - 1) break;
      picture(step + 1);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    if (playing === run) stop();
  }

  button.addEventListener("click", () => (playing ? stop() : play()));
  slider.addEventListener("input", () => {
    stop();
    show(slider.valueAsNumber);
  });
  part("select").addEventListener("change", (event) => event.target.form.submit());
  stop();
  show(slider.valueAsNumber);
}
