// A browser holds one seat in a room: its token is remembered under the room's code.

import { h } from "../lib/dom.js";
import { ask } from "../lib/link.js";
import { recall, remember } from "../lib/store.js";

export function nameInput() {
  const value = recall("name");
  return h("input", { required: true, maxlength: 40, autocomplete: "nickname", value });
}

export async function takeSeat(code, name) {
  remember("name", name);
  if (recall(`seat ${code}`)) return;
  keepSeat(await ask({ type: "join", code, name, live: true }, ["welcome", "waiting"]));
}

export function keepSeat({ code, token }, coached = false) {
  remember(`seat ${code}`, { token, coached });
  remember("last seat", code);
}
