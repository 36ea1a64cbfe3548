// One trial, timed wholly in the browser: from the dots' first frame to the input's own timestamp.

import { $, on, sleep } from "./dom.js";
import { Dots } from "./dots.js";

const FIXATION_MS = [250, 450];
const LATE_MS = 4;
const KEYS = { ArrowLeft: "left", f: "left", F: "left", ArrowRight: "right", j: "right", J: "right" };

const canvas = $(".aperture canvas");
const dots = new Dots(canvas);
let finish = null; // set while a trial runs

addEventListener("keydown", (event) => {
  if (!finish || !KEYS[event.key] || event.repeat) return;
  event.preventDefault();
  finish(KEYS[event.key], event.timeStamp);
});
on("pointerdown", "[data-response]", (button, event) => finish?.(button.dataset.response, event.timeStamp));
// Enter, Space and assistive technology press a button without a pointer.
on("click", "[data-response]", (button, event) => event.detail || finish?.(button.dataset.response, event.timeStamp));
document.addEventListener("visibilitychange", () => document.hidden && interrupt());

/** End the running trial, marked as unseen. */
export const interrupt = () => finish?.(null, null, true);

/** Resolves to the trial's `response`, `rt` in seconds and `hidden`. */
export async function runTrial({ coherence, direction }, deadline) {
  dots.prepare(coherence, direction);
  dots.fixation();
  const due = performance.now() + FIXATION_MS[0] + Math.random() * (FIXATION_MS[1] - FIXATION_MS[0]);
  let onset, frame;
  const outcome = await new Promise((resolve) => {
    finish = (response, time, hidden = false) => {
      // A press before the dots appear gets a time below zero.
      const seconds = onset === undefined ? Math.min(time - due, 0) / 1000 : (time - onset) / 1000;
      resolve({ response, rt: response && +seconds.toFixed(4), hidden });
    };
    const show = (now) => {
      if (now - onset > 1000 * deadline) return finish(null);
      if (now >= due) {
        dots.draw(now - (onset ?? now));
        onset ??= Math.max(now, performance.now() - LATE_MS); // a frame drawn late is shown late
        canvas.dataset.showing = direction;
      }
      frame = requestAnimationFrame(show);
    };
    frame = requestAnimationFrame(show);
    if (document.hidden) interrupt();
  });
  finish = null;
  cancelAnimationFrame(frame);
  delete canvas.dataset.showing;
  dots.clear();
  return outcome;
}

export async function showFeedback(text) {
  $("#feedback").textContent = text;
  await sleep(text ? 600 : 150);
  $("#feedback").textContent = "";
}
