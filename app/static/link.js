// A widget's line to the server. One request is in flight at a time, and only the newest waits.

import { $ } from "./dom.js";
import { ROOT, ask, pause, showReconnecting } from "./server.js";

const REPLY_MS = 8_000;
const CONNECT_MS = 15_000;
const HEARTBEAT_MS = 20_000; // a socket can die silently, so an idle page checks it

/** A frame is a header's length, a JSON header, then each series' x and y as float32. */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const floats = new Float32Array(buffer, 4 + length);
  let offset = 0;
  const take = (count) => floats.subarray(offset, (offset += count));
  const series = header.series.map(([name, count, text]) => [
    name,
    { x: take(count), y: take(count), ...(text && { text }) },
  ]);
  return { ...header, series: new Map(series) };
}

export class Link {
  #model = null;
  #waiting = new Map(); // the newest request of each kind
  #flying = null;
  #last = null;
  #timer;
  #lost = false;

  /** `receive(kind, frame)` gets a string in place of a frame that the server couldn't draw. */
  constructor(slug, token, receive, beforeReload) {
    this.beforeReload = beforeReload;
    this.#expectWithin(CONNECT_MS);
    addEventListener("driftlab:link", ({ detail: model }) => {
      this.#model = model;
      model.on("msg:custom", (reply) => {
        const kind = this.#flying;
        this.#flying = null;
        this.#next();
        receive(kind, typeof reply === "string" ? reply : unpack(reply));
      });
      this.#next();
    });
    const session = [{ token, elementid: $("#link").id }];
    Bokeh.embed.embed_items({}, session, ROOT + slug, location.origin).then(([views]) => {
      const document = views?.roots[0]?.model.document;
      if (!document) return this.#reconnect();
      document.config.reconnect_session = false; // Bokeh's own gives up after a restart
      document.on_event("connection_lost", () => this.#reconnect());
    });
    addEventListener("offline", () => this.#check());
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    document.addEventListener("visibilitychange", () => this.#check());
  }

  send(kind, request) {
    this.#waiting.set(kind, request);
    if (!this.#flying && this.#model) this.#next();
  }

  #next() {
    clearTimeout(this.#timer);
    const [entry] = this.#waiting;
    if (!entry) {
      this.#timer = setTimeout(() => this.#check(), HEARTBEAT_MS);
      return;
    }
    [this.#flying, this.#last] = entry;
    this.#waiting.delete(this.#flying);
    this.#model.send_msg(JSON.stringify(this.#last));
    this.#expectWithin(REPLY_MS);
  }

  #check() {
    if (this.#last && !this.#flying) this.send("heartbeat", this.#last);
  }

  #expectWithin(ms) {
    this.#timer = setTimeout(() => this.#reconnect(), ms);
  }

  /** The address holds the state, so coming back is a reload. */
  async #reconnect() {
    if (this.#lost) return;
    this.#lost = true;
    showReconnecting(true);
    await pause();
    await ask("liveness", { waiting() {} });
    showReconnecting(true);
    this.beforeReload();
    location.reload();
  }
}
