// Times one frame: how long it was in view, and how long the tab was hidden.

export class Stopwatch {
  #frame = null;

  constructor() {
    document.addEventListener("visibilitychange", () => this.read());
    setInterval(() => this.read(), 1000);
  }

  // The times are kept in the history entry, so that a reload neither loses them nor winds back a time limit.
  start(frame) {
    const kept = history.state?.frame === frame ? history.state : { looked: 0, away: 0 };
    [this.#frame, this.looked, this.away] = [frame, kept.looked, kept.away];
    [this.since, this.wasHidden] = [performance.now(), document.hidden];
  }

  read() {
    if (this.#frame === null) return null;
    const now = performance.now();
    this[this.wasHidden ? "away" : "looked"] += now - this.since;
    [this.since, this.wasHidden] = [now, document.hidden];
    // Safari limits how often this may be called, so a glance is not worth keeping.
    if (this.looked + this.away >= 1000 && !(now - this.keptAt < 900)) {
      history.replaceState({ frame: this.#frame, looked: this.looked, away: this.away }, "");
      this.keptAt = now;
    }
    return { looked_ms: Math.round(this.looked), away_ms: Math.round(this.away) };
  }

  stop() {
    const times = this.read();
    this.#frame = null;
    return times;
  }
}
