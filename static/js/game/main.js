// The game's flow. It is always in one phase: loading, playing (a frame is painted), or feedback.
import { listenToKeys } from "./keyboard.js";
import { send } from "./server.js";
import { draw, fits, painted, setSize, side } from "./stage.js";
import { Stopwatch } from "./stopwatch.js";
import * as view from "./view.js";

const { game, part } = view;
// A second tap or key press this soon is a slip, which must neither submit a guess nor skip the feedback.
const SLIP_MS = 300;

const stopwatch = new Stopwatch();
let state, lastMove, feedbackAt;
let tappedAt = -Infinity;

const isIn = (phase) => game.dataset.phase === phase;

async function request(url, action) {
  game.dataset.phase = "loading";
  const reply = await send(url, action, (isOffline) => (part("offline").hidden = !isOffline));
  if (!reply) return location.reload();
  state = reply.state;
  if (state.is_over && !state.feedback) return nextTrial();
  draw(part("frame"), reply.bitmap);
  if (state.feedback) {
    view.showFeedback(state);
    [game.dataset.phase, feedbackAt] = ["feedback", performance.now()];
    return;
  }
  if (!action) view.showNewTrial(state);
  view.showFrame(state);
  await painted();
  stopwatch.start(`${state.position}/${state.step}`);
  game.dataset.phase = "playing";
}

function nextTrial() {
  return request(game.dataset.next);
}

function act(kind, choice = "") {
  const isBlocked = kind !== "time_out" && !part("cramped").hidden;
  if (!isIn("playing") || isBlocked) return;
  const display = { display_size: side(part("stage")), pixel_ratio: devicePixelRatio };
  request(game.dataset.act, { position: state.position, step: state.step, kind, choice, ...stopwatch.stop(), ...display });
}

function enhance(move) {
  if (!isIn("playing") || !state.moves.includes(move)) return;
  lastMove = move;
  act("enhance", move);
}

function carryOn() {
  if (isIn("playing")) enhance(state.moves.includes(lastMove) ? lastMove : state.moves[0]);
  else if (isIn("feedback") && performance.now() - feedbackAt > SLIP_MS) nextTrial();
}

function confirm() {
  const choice = view.chosen();
  if (isIn("feedback")) carryOn();
  else if (choice) act(choice.value ? "guess" : "give_up", choice.value);
}

function watchClock() {
  if (!isIn("playing") || state.time_left_ms === null) return;
  const { looked_ms, away_ms } = stopwatch.read();
  const left = state.time_left_ms - looked_ms - away_ms;
  view.showClock(left);
  if (left <= 0) act("time_out");
}

function checkRoom() {
  part("cramped").hidden = game.hidden || fits(part("stage"), game);
}

function start() {
  [part("page").hidden, game.hidden] = [true, false];
  checkRoom();
  nextTrial();
}

setSize(game);
for (const button of view.moveButtons) button.addEventListener("click", () => enhance(button.dataset.move));
for (const choice of view.choices) {
  choice.addEventListener("change", view.showChoice);
  choice.addEventListener("pointerup", (event) => (tappedAt = event.pointerType === "mouse" ? -Infinity : event.timeStamp));
}
part("confirm").addEventListener("click", (event) => event.timeStamp - tappedAt > SLIP_MS && confirm());
part("next").addEventListener("click", carryOn);
listenToKeys({ carryOn, confirm });
addEventListener("resize", checkRoom);
// A page that comes back from the browser's memory may be behind the session.
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(watchClock, 100);

if (part("start")) part("start").addEventListener("click", start);
else start();
