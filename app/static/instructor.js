// The instructor's page: sign in, open a room, and watch it fill.

import { $, on, query, say, setAddress, sleep, swap } from "./dom.js";
import { ask } from "./server.js";
import { forOthers, offerClassAddress, showQRCode } from "./sharing.js";

const REFRESH_MS = 2000;
let shown, signedIn;

function showInvitation() {
  if (!$("#room")) return;
  const { code, invitation } = $("#room").dataset;
  const url = forOthers(`task?${new URLSearchParams({ room: code, invitation })}`);
  Object.assign($("#join-link"), { href: url, textContent: url.host + url.pathname });
  showQRCode($("#room .qr"), url);
}

async function refresh() {
  let html = "";
  try {
    ({ html } = await ask(`api/rooms?${new URLSearchParams({ room: query().get("room") ?? "" })}`));
    signedIn = true;
  } catch (error) {
    signedIn = error.status !== 403;
    if (signedIn) say($("#problem"), error.message);
  }
  $("#sign-in").hidden = signedIn;
  $("#desk-actions").hidden = !signedIn;
  if (html === shown) return;
  swap($("#desk"), (shown = html));
  if ($("#room")) offerClassAddress(showInvitation);
  else $("#class-address").hidden = true;
  showInvitation();
}

/** Do what a control asks, say if it was refused, and show the result. */
function act(type, selector, action) {
  on(type, selector, async (control, event) => {
    event.preventDefault();
    try {
      await action(control);
      say($("#problem"), null);
    } catch (error) {
      say($("#problem"), error.message);
    }
    refresh();
  });
}

const room = () => `api/rooms/${$("#room").dataset.code}`;

act("submit", "#sign-in", async (form) => {
  const key = $("#key").value;
  form.reset();
  await ask("api/instructor", { method: "POST", json: { key } });
});
act("click", "#sign-out", () => ask("api/instructor", { method: "DELETE" }));
act("click", "#open", async () => setAddress({ room: (await ask("api/rooms", { method: "POST" })).code }));
act("click", "[data-change]", (button) => ask(room(), { method: "PATCH", body: button.dataset.change }));
act("click", "#delete", async () => {
  if (!confirm("Delete this room with all its trials and answers? This can't be undone.")) return;
  await ask(room(), { method: "DELETE" });
  setAddress([]);
});

await refresh();
for (;;) {
  await sleep(REFRESH_MS);
  if (signedIn && !document.hidden) await refresh();
}
