// A brief look: a cross to fix the eyes on, the picture for whole display frames, and then a noise mask.
import { drawMask } from "./mask.js";
import { draw } from "./stage.js";
import { game, part } from "./view.js";

const CROSS_MS = 500;
const FEWEST_TICKS = 5; // for the length of a display frame
const LONGEST_MS = 3_600_000; // that the server takes
const STORAGE_KEY = "last exposure";

const page = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
let last = recall();

export const hasExposure = "exposure" in game.dataset;
// The server sends a picture to one page only. Another may still answer it, if this browser showed it in full.
export const introduction = () => (hasExposure ? { page, has_seen: last?.position } : undefined);
export const achieved = (position) => (last?.position === position ? last.times : {});

const tick = () => new Promise(requestAnimationFrame);

export function showOnStage(what) {
  if (hasExposure) part("stage").dataset.shows = what;
}

export async function expose(bitmap, { position, exposure_ms, mask_ms }, onShown) {
  showOnStage("cross");
  // Both are drawn ahead, so that each change is only one of opacity.
  draw(part("frame"), bitmap);
  drawMask(part("mask"));
  const frame = await timeDisplayFrame();
  const shownAt = await tick();
  showOnStage("picture");
  onShown();
  const maskedAt = await afterFrames(shownAt, exposure_ms, frame);
  showOnStage("mask");
  const [shown_ms, display_frame_ms] = [maskedAt - shownAt, frame].map((ms) => Math.min(LONGEST_MS, +ms.toFixed(2)));
  await afterFrames(maskedAt, mask_ms, frame);
  showOnStage("question");
  part("frame").width = 1; // which wipes it
  remember({ session: game.dataset.act, position, times: { shown_ms, display_frame_ms } });
}

// The median time between paints while the cross shows. A hidden tab has none, so the cross then starts again.
async function timeDisplayFrame() {
  let ticks = [await tick()];
  while (ticks.length <= FEWEST_TICKS || ticks.at(-1) - ticks[0] < CROSS_MS) {
    const now = await tick();
    ticks = now - ticks.at(-1) > 2 * CROSS_MS ? [now] : [...ticks, now];
  }
  const gaps = ticks.slice(1).map((now, place) => now - ticks[place]);
  return gaps.sort((a, b) => a - b)[gaps.length >> 1];
}

// By the clock and not by counting, so that a dropped frame in the middle does not lengthen it.
async function afterFrames(start, duration, frame) {
  const end = start + (Math.max(1, Math.round(duration / frame)) - 0.5) * frame;
  for (;;) {
    const now = await tick();
    if (now >= end) return now;
  }
}

function remember(exposure) {
  last = exposure;
  try {
    localStorage[STORAGE_KEY] = JSON.stringify(exposure);
  } catch {
    // Storage is blocked along with cookies.
  }
}

function recall() {
  try {
    const kept = JSON.parse(localStorage[STORAGE_KEY]);
    return kept.session === game.dataset.act ? kept : null;
  } catch {
    return null;
  }
}
