// Predict, then check. In a room, a student's first answer is also their vote.

import { $, $$, on } from "./dom.js";
import { arrival, member } from "./membership.js";
import { ask } from "./server.js";

const chosen = new Map();

/** Mark the answers given so far; a report calls this again after it is redrawn. */
export function showAnswers() {
  for (const [name, choice] of chosen) {
    const question = $(`[data-question="${name}"]`);
    if (!question) continue;
    const buttons = $$("[data-choice]", question);
    const answer = buttons[question.dataset.answer];
    for (const button of buttons) button.ariaPressed = button.dataset.choice === choice;
    answer.classList.add("right");
    $(".explanation", question).hidden = false;
    $(".explanation strong", question).textContent =
      choice === question.dataset.answer ? "Right." : `Not quite. The answer is “${answer.textContent}”.`;
  }
}

export function whenAnswered(reveal) {
  on("click", "[data-choice]", async (button) => {
    const question = button.closest("[data-question]");
    const name = question.dataset.question;
    chosen.set(name, button.dataset.choice);
    showAnswers();
    reveal(question);
    await arrival;
    if (!member()) return;
    const vote = { method: "POST", json: { question: name, choice: +button.dataset.choice }, waiting() {} };
    await ask(`api/rooms/${member().code}/votes`, vote).catch(() => {}); // a closed room takes none
  });
}
