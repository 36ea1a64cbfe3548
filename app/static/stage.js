// A widget's plots: built once from the server's JSON, then fed each frame's series.

import { $, $$ } from "./dom.js";
import { discard, embed, whenSchemeChanges } from "./plots.js";

const PINNED = "pinned:";

export class Stage {
  #views = [];
  #named = []; // the sources and ranges that frames address
  #frames = { current: null, pinned: null };

  async open(slug) {
    const items = await (await fetch(new URL(`${slug}.json`, import.meta.url))).json();
    const build = async () => {
      this.#named = [];
      this.#views.forEach(discard);
      this.#views = await Promise.all($$(".stage .plot > div").map((place, i) => embed(items[i], place)));
      // Room for the axis grows with the page's type, and stacked plots stay aligned.
      const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
      for (const { model } of this.#views) model.min_border_left = Math.round(model.min_border_left * scale);
      this.#named = this.#views.flatMap(({ model }) => [...model.references()].filter((part) => part.name));
      for (const kind in this.#frames) this.show(kind, this.#frames[kind]);
      this.fitAxes();
      $(".stage").classList.add("drawn");
    };
    whenSchemeChanges(build);
    await build();
  }

  /** `kind` is "current" or "pinned". A null frame clears it. */
  show(kind, frame) {
    this.#frames[kind] = frame;
    for (const source of this.#named) {
      if (!source.data || source.name.startsWith(PINNED) !== (kind === "pinned")) continue;
      const series = frame?.series.get(source.name.replace(PINNED, ""));
      if (series || source.get_length()) source.data = series ?? { x: [], y: [], text: [] };
    }
  }

  fitAxes() {
    for (const range of this.#named.filter((part) => part.name.startsWith("range:"))) {
      const name = range.name.replace("range:", "");
      const ends = Object.values(this.#frames).flatMap((frame) => frame?.ranges[name] ?? []);
      if (ends.length) range.setv({ start: Math.min(...ends), end: Math.max(...ends) });
    }
  }
}
