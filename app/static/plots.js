// Draw the server's Bokeh figures in the page's colour scheme.

import { DARK } from "./colours.js";

const scheme = matchMedia("(prefers-color-scheme: dark)");
export const whenSchemeChanges = (redraw) => scheme.addEventListener("change", redraw);

Bokeh.set_log_level("warn");

/** Resolves to the plot's view. */
export async function embed(item, element) {
  let text = JSON.stringify(item);
  if (scheme.matches) text = text.replace(/#[0-9a-f]{6}/g, (light) => DARK[light] ?? light);
  const [view] = (await Bokeh.embed.embed_item(JSON.parse(text), element)).roots;
  view.canvas_view.events_el.tabIndex = -1; // a plot has no keys, and its text stands in for it
  return view;
}

export function discard(view) {
  const { document } = view.model;
  Bokeh.index.delete(view);
  view.remove();
  Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1);
}
