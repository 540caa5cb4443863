// Times one frame: how long it was in view, and how long the person was away from it.

const STORAGE_KEY = "frame clock";

export class Stopwatch {
  #frame = null;
  #isPaused = false;

  constructor() {
    const save = () => !this.#isPaused && this.#save();
    document.addEventListener("visibilitychange", save);
    addEventListener("pagehide", save);
    setInterval(save, 1000);
  }

  // A frame may have been on screen before: a reload, a new tab or another device must not wind its clock back.
  // If this browser kept no record of it, all of the `age` that the server gave counts as time away.
  start(frame, age) {
    const kept = recall(frame) ?? { looked: 0, away: age, savedAt: Date.now() };
    const gap = kept.isPaused ? 0 : Math.max(0, Date.now() - kept.savedAt);
    [this.#frame, this.looked, this.away] = [frame, kept.looked, kept.away + gap];
    [this.since, this.wasHidden] = [performance.now(), document.hidden];
    this.#save();
  }

  // For when the game itself hides the picture.
  pause(isPaused) {
    if (isPaused === this.#isPaused) return;
    this.read();
    this.#isPaused = isPaused;
    this.#save();
  }

  read() {
    if (this.#frame === null) return null;
    const now = performance.now();
    if (!this.#isPaused) this[this.wasHidden ? "away" : "looked"] += now - this.since;
    [this.since, this.wasHidden] = [now, document.hidden];
    return { looked_ms: Math.round(this.looked), away_ms: Math.round(this.away) };
  }

  stop() {
    const times = this.read();
    this.#save(true); // if the action never arrives and the person reloads, the wait for it costs them nothing
    this.#frame = null;
    return times;
  }

  #save(isPaused = this.#isPaused) {
    if (!this.read()) return;
    const clock = { frame: this.#frame, looked: this.looked, away: this.away, isPaused, savedAt: Date.now() };
    try {
      localStorage[STORAGE_KEY] = JSON.stringify(clock);
    } catch {
      // Storage is blocked along with cookies.
    }
  }
}

function recall(frame) {
  try {
    const clock = JSON.parse(localStorage[STORAGE_KEY]);
    return clock.frame === frame ? clock : null;
  } catch {
    return null;
  }
}
