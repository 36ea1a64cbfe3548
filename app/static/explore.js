// The data and fit pages: send the form's choices, and any files, and show the report.

import { $, calm, on, query, say, setAddress } from "./dom.js";
import { arrival } from "./membership.js";
import { showAnswers, whenAnswered } from "./question.js";
import { showReport } from "./report.js";

const RESEND_BYTES = 2 ** 21; // a larger upload isn't worth sending twice to get its numbers early
const report = $("#report");
let upload; // the visitor's files, which go with every request since the server keeps nothing
let shown = { choices: null, state: [] };

function load(choices) {
  const respondent = choices.get("respondent");
  for (const key of ["respondent", "embed", "room", "invitation"]) choices.delete(key);
  const { view } = report.dataset;
  showReport(report, view, choices, {
    body: upload,
    quick: view === "data" && !(upload?.size > RESEND_BYTES),
    shown(state) {
      shown = { choices, state };
      setAddress(state);
      showAnswers();
      if (respondent && $("#respondent")) showRespondent(respondent);
    },
  });
}

function showRespondent(name) {
  const choices = new URLSearchParams([...shown.choices, ["respondent", name]]);
  showReport($("#respondent"), "respondent", choices, {
    body: upload,
    shown() {
      if (!upload) setAddress([...shown.state, ["respondent", name]]);
      $("#respondent").focus({ preventScroll: true });
      $("#respondent").scrollIntoView({ behavior: calm() ? "instant" : "smooth", block: "nearest" });
    },
  });
}

const chosen = (submitter) => new URLSearchParams(new FormData($("#choices"), submitter));

on("change", "#report [name]", (control) => {
  const choices = chosen();
  if (control.name === "table") {
    upload = undefined;
    $("#files").value = "";
    return load(new URLSearchParams({ table: control.value }));
  }
  // Choices that depended on this one no longer apply.
  const stale = {
    rt: ["rt_unit"],
    resp: ["correct"],
    correct: ["answer"],
    answer: ["correct"],
    model: ["resp", "correct", "answer", "vary", "free", "versus"],
  };
  for (const key of stale[control.name] ?? []) choices.delete(key);
  if (control.name === "free" && !control.checked) {
    for (const pair of choices.getAll("vary")) if (pair.startsWith(`${control.value}=`)) choices.delete("vary", pair);
  }
  load(choices);
});

on("submit", "#choices", (_, event) => {
  event.preventDefault();
  load(chosen(event.submitter));
});

on("change", "#files", (input) => {
  const files = [...input.files];
  if (!files.length) return;
  const most = +input.dataset.mostMegabytes;
  if (files.reduce((sum, file) => sum + file.size, 0) > most * 2 ** 20) {
    return say($("#problem"), `The files exceed ${most} MB. Use the driftlab command, which takes 10 million rows.`);
  }
  // Read now: a file that changes on disk can't be sent again later.
  Promise.all(files.map((file) => file.arrayBuffer())).then((contents) => {
    upload = new Blob([`${JSON.stringify(files.map((file) => [file.name, file.size]))}\n`, ...contents]);
    load(new URLSearchParams());
  });
});

on("click", "button.respondent", (button) => showRespondent(button.value));
addEventListener("driftlab:respondent", ({ detail }) => showRespondent(detail));
whenAnswered(() => $("[name=crossed]:not(:checked)")?.click());

await arrival;
load(query());
