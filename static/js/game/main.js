// The game's flow. It is always in one phase: loading, playing (a frame is painted), or feedback.
// A trial that ended unanswered always stops in feedback, so that the next does not begin with nobody looking.
import { achieved, expose, hasExposure, introduction, showOnStage } from "./exposure.js";
import { awaitTyping } from "./input_method.js";
import { listenToKeys } from "./keyboard.js";
import { isSameScreen } from "./screen.js";
import { send } from "./server.js";
import { draw, fits, painted, setSize, side } from "./stage.js";
import { Stopwatch } from "./stopwatch.js";
import * as view from "./view.js";

const { game, part } = view;
// A second tap or key press this soon is a slip, which must neither submit a guess nor skip the feedback.
const SLIP_MS = 300;
// Somebody whose time runs out may be in the middle of an answer.
const TIMED_OUT_SLIP_MS = 1000;

// In a study with a real size, the screen that was measured.
const measuredOn = game.dataset.screen && JSON.parse(game.dataset.screen);

const stopwatch = new Stopwatch();
let state, lastMove, mayCarryOnAt;
let whenRoomy = null; // what waits for the window to grow
let tappedAt = -Infinity;

const isIn = (phase) => game.dataset.phase === phase;
const isCovered = () => !part("cramped").hidden;

async function request(url, action) {
  game.dataset.phase = "loading";
  const askedAt = performance.now();
  const reply = await send(url, action ?? introduction(), (isOffline) => (part("offline").hidden = !isOffline));
  if (!reply) return location.reload();
  state = reply.state;
  if (state.is_over) return endTrial(reply.bitmap);
  // The time that this request took is the connection's, and costs the person nothing.
  const age = Math.max(0, state.age_ms - (performance.now() - askedAt));
  const startClock = () => stopwatch.start(`${game.dataset.act} ${state.position}/${state.step}`, age);
  if (!action) view.showNewTrial(state);
  view.showFrame(state);
  if (hasExposure && reply.bitmap) await expose(reply.bitmap, state, startClock);
  else {
    if (reply.bitmap) draw(part("frame"), reply.bitmap);
    showOnStage("question");
    await painted();
    startClock();
  }
  game.dataset.phase = "playing";
}

function endTrial(original) {
  if (state.feedback) {
    draw(part("frame"), original);
    showOnStage("picture");
    view.showFeedback(state);
  } else if (state.missed) view.showMissed(state);
  else return nextTrial();
  mayCarryOnAt = performance.now() + (game.dataset.outcome === "timed_out" ? TIMED_OUT_SLIP_MS : SLIP_MS);
  game.dataset.phase = "feedback";
}

function nextTrial() {
  whenRoomy = isCovered() ? nextTrial : null;
  if (!whenRoomy) request(game.dataset.next);
}

function act(kind, choice = "") {
  if (!isIn("playing") || isCovered()) return;
  const display = { display_size: side(part("stage")), pixel_ratio: devicePixelRatio };
  const times = { ...stopwatch.stop(), ...achieved(state.position) };
  request(game.dataset.act, { position: state.position, step: state.step, kind, choice, ...times, ...display });
}

function enhance(move) {
  if (!isIn("playing") || !state.moves.includes(move)) return;
  lastMove = move;
  act("enhance", move);
}

function carryOn() {
  if (isIn("playing")) enhance(state.moves.includes(lastMove) ? lastMove : state.moves[0]);
  else if (isIn("feedback") && performance.now() > mayCarryOnAt) nextTrial();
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
  const hasChanged = Boolean(measuredOn) && !isSameScreen(measuredOn);
  part("cramped").classList.toggle("changed", hasChanged);
  part("cramped").hidden = game.hidden || (!hasChanged && fits(part("stage"), game));
  if (state) part("no-larger-screen")?.remove(); // after the first trial, the way out is to withdraw
  stopwatch.pause(isCovered());
  if (isCovered()) return;
  if (document.activeElement === document.body) awaitTyping();
  whenRoomy?.();
}

function start() {
  [part("page").hidden, game.hidden] = [true, false];
  checkRoom();
  if (!hasExposure) return nextTrial();
  // A picture that shows only once waits until the person is looking.
  view.showReady();
  [mayCarryOnAt, game.dataset.phase] = [performance.now() + SLIP_MS, "feedback"];
}

setSize(game);
for (const button of view.moveButtons) button.addEventListener("click", () => enhance(button.dataset.move));
for (const choice of view.choices) {
  choice.addEventListener("change", view.showChoice);
  choice.addEventListener("pointerup", (event) => (tappedAt = event.pointerType === "mouse" ? -Infinity : event.timeStamp));
}
part("confirm").addEventListener("click", (event) => event.timeStamp - tappedAt > SLIP_MS && confirm());
part("next").addEventListener("click", carryOn);
listenToKeys({ carryOn, confirm, isCovered });
addEventListener("resize", checkRoom);
if (measuredOn) setInterval(checkRoom, 200); // no event tells of a move to another screen
// A page that comes back from the browser's memory may be behind the session.
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(watchClock, 100);

if (part("start")) part("start").addEventListener("click", start);
else if (document.documentElement.classList.contains("able")) start();
