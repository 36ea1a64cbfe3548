// Ask the server for a report, show its progress, and draw its tables and charts.

import { $, $$, download, on, say, sleep, swap } from "./dom.js";
import { discard, embed, whenSchemeChanges } from "./plots.js";
import { ask } from "./server.js";
import { drawTable } from "./table.js";

const views = new Map(); // by the element that holds the chart
const items = new WeakMap();
const requests = new Map(); // the newest for each place

function showProgress(message, share) {
  $("#progress").hidden = !message;
  say($("#progress span"), message);
  if (typeof share === "number") $("#progress progress").value = share;
  else $("#progress progress").removeAttribute("value");
}

async function obtain(view, query, body, signal) {
  const options = { signal, waiting: showProgress };
  const start = () => ask(`api/report/${view}?${query}`, { ...options, body, method: body ? "POST" : "GET" });
  let reply = await start();
  while (reply.ticket) {
    showProgress(reply.message, reply.share);
    // A server that has restarted doesn't know the ticket.
    reply = await ask(`api/ticket/${reply.ticket}`, options).catch((error) =>
      error.status === 410 ? start() : Promise.reject(error),
    );
  }
  return reply;
}

async function drawChart(place) {
  if (views.has(place)) discard(views.get(place));
  const view = await embed(items.get(place), place);
  views.set(place, view);
  for (const source of view.model.references()) {
    const respondents = source.columns?.().includes("respondent") && source.get("respondent");
    if (!respondents) continue;
    source.selected.properties.indices.change.connect(() => {
      const [i] = source.selected.indices;
      if (i !== undefined) dispatchEvent(new CustomEvent("driftlab:respondent", { detail: respondents[i] }));
    });
  }
}

// A chart is drawn as it nears the screen, so the numbers show at once.
const approaching = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      approaching.unobserve(target);
      drawChart(target);
    }
  },
  { rootMargin: "1500px" },
);

function fill(element, reply) {
  for (const chart of $$("[data-chart]", element)) {
    approaching.unobserve(chart);
    if (views.has(chart)) discard(views.get(chart));
    views.delete(chart);
  }
  swap(element, reply.html);
  for (const table of $$("[data-table]", element)) drawTable(table, reply.tables[table.dataset.table]);
}

/**
 * Show a report, and call `shown` with its state whenever it has been put on the page.
 * Charts take far longer than numbers, so a `quick` request gets the numbers first.
 */
export async function showReport(element, view, query, { body, quick, shown } = {}) {
  requests.get(element.id)?.abort();
  const request = new AbortController();
  requests.set(element.id, request);
  element.ariaBusy = true;
  element.classList.add("stale");
  showProgress(body ? "Sending" : "Working");
  try {
    let html;
    for (const suffix of quick ? ["&quick=1", ""] : [""]) {
      const reply = await obtain(view, query + suffix, body, request.signal);
      say($("#problem"), null);
      element.classList.remove("stale");
      if (reply.html !== html) {
        fill(element, reply);
        shown?.(reply.state);
      }
      html = reply.html;
      if (reply.charts.includes(null)) continue;
      for (const chart of $$("[data-chart]", element)) {
        items.set(chart, reply.charts[chart.dataset.chart]);
        approaching.observe(chart);
      }
      break;
    }
  } catch (error) {
    if (request.signal.aborted) return;
    say($("#problem"), error.message);
  }
  showProgress(null);
  element.ariaBusy = false;
}

whenSchemeChanges(() => [...views.keys()].forEach(drawChart));
on("click", "[data-image]", async (button) => {
  const chart = $("[data-chart]", button.closest("figure"));
  while (chart.isConnected && !views.get(chart)?.has_finished()) await sleep(50);
  if (chart.isConnected) download(`${button.dataset.image}.png`, await views.get(chart).export("png").to_blob());
});
