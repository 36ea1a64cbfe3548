// A widget's page: carry the sliders' values to the server, and show what comes back.

import { $, $$, calm, make, on, say, setAddress } from "./dom.js";
import { Link } from "./link.js";
import { whenAnswered } from "./question.js";
import { Stage } from "./stage.js";
import { setUpTools } from "./tools.js";

const PLAY_MS = 7000;
const GLIDE_MS = 1400;
const CALM_STEPS = 4; // with reduced motion, each press of Play shows one still

const setup = JSON.parse($("#widget").dataset.setup);
const sliders = $$("#widget input[type=range]");
const state = { seed: setup.seed, pinned: setup.pinned, played: 1, dragging: false };
const stage = new Stage();
const link = new Link(setup.slug, setup.token, receive, remember);
let animation, rememberSoon;

const values = () => Object.fromEntries(sliders.map((slider) => [slider.name, slider.valueAsNumber]));
const changed = (settings) => Object.entries(settings).filter(([name, x]) => x !== setup.defaults[name]);

function written(slider, value) {
  const { digits, unit } = slider.previousElementSibling.dataset;
  return `${value.toFixed(digits).replace("-", "−")} ${unit}`.trim();
}

function update() {
  const now = values();
  for (const slider of sliders) {
    slider.previousElementSibling.textContent = slider.ariaValueText = written(slider, now[slider.name]);
    const [other, least] = JSON.parse(slider.parentElement.dataset.needs ?? "[]");
    slider.parentElement.hidden = now[other] < least;
  }
  for (const button of $$("[data-preset]")) {
    const preset = { ...setup.defaults, ...JSON.parse(button.dataset.preset) };
    button.ariaPressed = sliders.every(({ name }) => preset[name] === now[name]);
  }
  const moved = sliders.filter(({ name }) => state.pinned && state.pinned[name] !== now[name]);
  const was = moved.map((s) => `${s.labels[0].textContent} ${written(s, state.pinned[s.name])}`);
  say($("#pinned"), state.pinned && (was.length ? `Dotted: ${was.join(", ")}.` : "Pinned. Now move a slider."));
  $("#pin").ariaPressed = Boolean(state.pinned);
  $("#status").ariaBusy = state.dragging || state.played < 1; // announce results, not every frame
  link.send("current", { ...now, seed: state.seed, played: state.played });
  clearTimeout(rememberSoon);
  rememberSoon = setTimeout(remember, 120);
}

function remember() {
  const pairs = changed(values());
  if (state.seed !== 1) pairs.push(["seed", state.seed]);
  if (state.pinned) pairs.push(["pin", changed(state.pinned).map((pair) => pair.join(":")).join()]);
  setAddress(pairs);
  dispatchEvent(new CustomEvent("driftlab:settled", { detail: values() }));
}

function receive(kind, frame) {
  if (kind === "heartbeat" || (kind === "pinned" && !state.pinned)) return;
  const failed = typeof frame === "string";
  if (kind === "current") {
    $("#status").classList.toggle("problem", failed);
    say($("#status"), failed ? frame : frame.status);
  }
  if (failed) return;
  stage.show(kind, frame);
  if (!state.dragging) stage.fitAxes();
  if (kind === "current") showReadouts(frame.readouts);
}

function showReadouts(readouts) {
  const rows = readouts.map(([label, ...cells]) =>
    make("tr", {}, make("th", { scope: "row" }, label), ...cells.map((cell) => make("td", {}, cell))),
  );
  $("#readouts tbody").replaceChildren(...rows);
}

/** Call `step` with the share done, once per frame. Starting another, or `stop`, ends it. */
function animate(ms, step) {
  const start = performance.now();
  const frame = (now) => {
    const share = Math.min(Math.max(now - start, 0) / ms, 1);
    step(share);
    if (share < 1) animation = requestAnimationFrame(frame);
  };
  animation = requestAnimationFrame(frame);
}

function play(played) {
  state.played = played;
  const button = $("#play");
  if (button) button.textContent = played === 1 ? "Play" : calm() ? "Next" : "Stop";
}

function stop() {
  cancelAnimationFrame(animation);
  state.dragging = false;
  play(1);
}

function moveTo(settings) {
  for (const slider of sliders) slider.value = settings[slider.name] ?? setup.defaults[slider.name];
  update();
}

function pin(settings) {
  state.pinned = settings;
  if (settings) link.send("pinned", { ...settings, seed: state.seed });
  else stage.show("pinned", null);
}

function onClick(selector, act) {
  on("click", selector, (button) => {
    const played = state.played;
    stop();
    act(button, played);
    update();
  });
}

for (const type of ["input", "change"]) {
  on(type, "#widget input[type=range]", () => {
    stop();
    state.dragging = type === "input";
    update();
  });
}
// A drag that ends where it began fires no change.
on("pointerup", "#widget input[type=range]", (slider) => slider.dispatchEvent(new Event("change", { bubbles: true })));
onClick("[data-preset]", (button) => moveTo(JSON.parse(button.dataset.preset)));
onClick("#resample", () => (state.seed = (state.seed % 1_000_000) + 1));
onClick("#pin", () => pin(state.pinned ? null : values()));
onClick("#reset", () => {
  state.seed = 1;
  pin(null);
  moveTo({});
});
onClick("#play", (_, played) => {
  if (calm()) play((played % 1) + 1 / CALM_STEPS);
  else if (played === 1) {
    animate(PLAY_MS, (share) => {
      play(share);
      update();
    });
  }
});

whenAnswered(({ dataset }) => {
  const [from, to] = [dataset.before, dataset.after].map((json) => ({ ...setup.defaults, ...JSON.parse(json) }));
  stop();
  pin(from);
  $(".stage").scrollIntoView({ behavior: calm() ? "instant" : "smooth", block: "nearest" });
  animate(calm() ? 1 : GLIDE_MS, (share) => {
    state.dragging = share < 1;
    moveTo(Object.fromEntries(sliders.map(({ name }) => [name, from[name] + share * (to[name] - from[name])])));
  });
});

setUpTools(setup.slug);
pin(state.pinned);
update();
await stage.open(setup.slug);
