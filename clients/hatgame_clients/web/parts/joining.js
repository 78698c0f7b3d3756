// Giving a name, and being let in.

import { button, field, form, h, slot } from "../lib/dom.js";
import { ask } from "../lib/link.js";
import { keepSeat, recall, remember } from "../lib/store.js";

export function nameInput(value = recall("name")) {
  return h("input", { required: true, maxlength: 40, autocomplete: "nickname", value });
}

export function nameIn(input) {
  const name = input.value.trim().replace(/\s+/g, " ");
  if (!/[^\s\p{C}]/u.test(name))
    throw new Error("type a name, so that the others know who you are");
  return name;
}

/** `code()` gives the room's code, and `enter(code)` is called once there is a seat to go to. */
export function joinForm(attributes, code, enter, ...before) {
  const [name, instead] = [nameInput(), slot()];
  let returning = false;
  async function join() {
    const [letters, asOneself] = [code(), returning];
    returning = false;
    instead.show(null);
    try {
      const request = { code: letters, name: nameIn(name), live: true, returning: asOneself };
      remember("name", request.name);
      if (!recall(`seat ${letters}`)) {
        keepSeat(await ask({ type: "join", person: true, ...request }, ["welcome", "waiting"]));
      }
      enter(letters);
    } catch (refusal) {
      if (refusal.code === "no_table" && (await hasClosed(letters))) return watch(letters);
      instead.show(refusal.code, () => remedy(refusal.code, letters));
      if (refusal.code === "name_taken") refusal.message += ", so choose another name";
      throw refusal;
    }
  }
  function remedy(cause, letters) {
    const again = () => {
      returning = true;
      element.requestSubmit();
    };
    if (cause === "name_taken") return button("That’s me, on another device", again);
    if (["table_full", "locked"].includes(cause))
      return button("Watch instead", () => watch(letters));
  }
  const send = h("button", { class: "primary" }, "Join");
  const element = form(attributes, join, before, field("Your name", name), send);
  element.append(instead);
  return element;
}

/** A room that has closed shows its final scores there. */
export function watch(code) {
  location.replace(`#projector/${code}`);
}

/** Whether this room has closed. Where that cannot be told, joining it will say why. */
export function hasClosed(code) {
  return ask({ type: "watch", code, board: true }, ["board"]).then(
    (board) => board.closed,
    () => false,
  );
}
