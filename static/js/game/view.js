// Shows a trial's state. The words come from the page, where they are translated.

export const part = (id) => document.getElementById(id);
export const game = part("game");
export const choices = [...game.querySelectorAll("[name=choice]")];
export const moveButtons = [...game.querySelectorAll("[data-move]")];

const fill = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);
const say = (element, values, key = "text") => (element.textContent = fill(element.dataset[key], values));
const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent", maximumSignificantDigits: 2 });
let score = null;

export const chosen = () => choices.find((choice) => choice.checked);
// A choice's value is its class's one name in the data. This is its name in the study's language.
export const shownName = (choice) => (choice?.value ? choice.nextElementSibling.textContent : "");

export function showChoice() {
  const [choice, button] = [chosen(), part("confirm")];
  button.disabled = !choice || "outcome" in game.dataset;
  const text = button.dataset[!choice ? "none" : choice.value ? "guess" : "give_up"];
  button.firstElementChild.textContent = fill(text, { name: shownName(choice) });
}

export function showNewTrial(state) {
  delete game.dataset.outcome;
  for (const choice of choices) {
    choice.checked = choice.disabled = false;
    choice.parentElement.classList.remove("truth");
  }
  // Some browsers send no keys while the focus is on a disabled button.
  part("confirm").blur();
  showChoice();
  game.querySelector(".classes").scrollTop = 0;
  part("verdict").textContent = "";
  part("credit").hidden = part("missed").hidden = true;
  part("practice").hidden = !state.is_practice;
  say(part("counter"), { number: state.position + 1, total: game.dataset.trials });
  part("progress").value = state.position;
  part("steps").replaceChildren(...Array.from({ length: state.last_step }, () => document.createElement("i")));
  part("reduction").textContent = state.title;
  game.classList.toggle("climbing", state.moves.includes(""));
  showScore(state.total_points);
}

export function showFrame(state) {
  [...part("steps").children].forEach((pip, index) => pip.classList.toggle("taken", index < state.step));
  part("void").hidden = state.step > 0 || state.last_step === 0;
  part("reward").hidden = state.reward === null;
  say(part("reward"), { points: state.reward });
  // Not `disabled`, which would drop the keyboard's focus.
  for (const button of moveButtons) button.setAttribute("aria-disabled", !state.moves.includes(button.dataset.move));
}

export function showFeedback({ feedback, position, is_practice }) {
  const verdict = part("verdict");
  showEnd(feedback.outcome, position);
  say(verdict, { label: shownName(choices.find((choice) => choice.value === feedback.label)) }, feedback.outcome);
  if (feedback.points) verdict.append(` (${feedback.points > 0 ? "+" : "−"}${Math.abs(feedback.points)})`);
  if (feedback.outcome === "right" && feedback.ratio) {
    const note = document.createElement("small");
    note.textContent = fill(verdict.dataset.ratio, { percent: percent.format(feedback.ratio) });
    verdict.append(" ", note);
  }
  for (const choice of choices) {
    // The answer that was stored, whatever has been picked here since, or in another tab.
    choice.checked = choice.value ? choice.value === feedback.answer : feedback.outcome === "gave_up";
    choice.parentElement.classList.toggle("truth", choice.value === feedback.label);
  }
  game.querySelector(".truth").scrollIntoView({ block: "nearest" });
  showChoice();
  part("credit").hidden = !feedback.credit;
  say(part("credit"), feedback);
  if (!is_practice && score !== null) showScore(score + feedback.points);
}

// Says why a trial ended unanswered, and nothing of what it showed.
export function showMissed({ missed, position }) {
  showEnd(missed, position);
  for (const choice of choices) choice.checked = false;
  showChoice();
  part("missed").hidden = false;
  say(part("missed"), {}, missed);
}

export function showReady() {
  game.dataset.outcome = "ready";
  for (const choice of choices) choice.disabled = true;
  part("missed").hidden = false;
  say(part("missed"), {}, "ready");
  part("next").firstElementChild.textContent = part("next").dataset.more;
}

function showEnd(outcome, position) {
  game.dataset.outcome = outcome;
  for (const choice of choices) choice.disabled = true;
  part("void").hidden = true;
  part("progress").value = position + 1;
  part("next").firstElementChild.textContent = part("next").dataset[position + 1 < game.dataset.trials ? "more" : "last"];
  part("next").focus({ preventScroll: true, focusVisible: false });
}

export function showClock(milliseconds) {
  part("clock").hidden = false;
  part("clock").classList.toggle("urgent", milliseconds < 5000);
  say(part("clock"), { seconds: Math.max(0, Math.ceil(milliseconds / 1000)) });
}

function showScore(points) {
  score = points;
  part("score").hidden = points === null;
  say(part("score"), { points: String(points).replace("-", "−") });
}
