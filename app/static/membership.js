// The room that this browser has joined, if any. Any page joins one when its address has `room`.

import { $, memory, query, say } from "./dom.js";
import { ask } from "./server.js";

export const member = () => memory.get("member");

function showBadge() {
  const badge = $("#room-badge");
  if (badge) say(badge, member() && `Room ${member().code}`);
}

/** One random token per room, kept, so that joining again is being the same student. */
function tokenFor(code) {
  const bytes = crypto.getRandomValues(new Uint8Array(18));
  const token = memory.get(`token:${code}`) ?? btoa(String.fromCharCode(...bytes));
  memory.set(`token:${code}`, token);
  return token;
}

export async function join(typed, invitation, waiting = () => {}) {
  const code = typed.toUpperCase().replace(/[^A-Z0-9]/g, "").slice(0, 20) || "0";
  const token = tokenFor(code);
  const request = { method: "POST", json: { invitation }, token, waiting };
  const room = await ask(`api/rooms/${code}/join`, request);
  memory.set("member", { code, token, ...room });
  showBadge();
}

export function leave() {
  memory.set("member", null);
  showBadge();
}

/** Resolves, once the address's room is joined, to null; or to the reason that it wasn't. */
export const arrival = query().get("room")
  ? join(query().get("room"), query().get("invitation")).then(() => null, (error) => error.message)
  : Promise.resolve(null);

showBadge();
