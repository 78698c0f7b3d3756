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

/** Whether this room has closed. Where that cannot be told, joining it will say why. */
export function hasClosed(code) {
  return ask({ type: "watch", code, board: true }, ["board"]).then(
    (board) => board.closed,
    () => false,
  );
}

export function keepSeat({ code, token }, coached = false) {
  remember(`seat ${code}`, { token, coached });
  remember("last seat", code);
}
