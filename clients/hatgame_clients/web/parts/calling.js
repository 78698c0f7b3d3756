// The buttons with which a player calls.

import { button, field, form, h, select } from "../lib/dom.js";
import { hat } from "./hat.js";

const MOST_BUTTONS = 30;

/** The second half of a double tap must not land on whatever has just replaced its button. */
export function once(action) {
  return (event) => event.detail > 1 || action();
}

export function callButtons(game, seat, call) {
  const names = game.colour_names.slice(0, game.seat_colours[seat]);
  const pass =
    game.may_pass &&
    button(
      "Pass",
      once(() => call(null)),
      { class: "call pass" },
    );
  if (names.length > MOST_BUTTONS) {
    const list = select(names.map((name, colour) => [colour, `${colour} ${name}`]));
    const send = h("button", { class: "primary" }, "Call");
    return form(
      { class: "row" },
      () => call(Number(list.value)),
      field("Colour", list),
      send,
      pass,
    );
  }
  const buttons = names.map((name, colour) =>
    h(
      "button",
      { type: "button", class: "call", onclick: once(() => call(colour)) },
      hat(names, colour),
      h("bdi", {}, name),
    ),
  );
  function onkeydown({ key, repeat, ctrlKey, metaKey, altKey }) {
    if (repeat || ctrlKey || metaKey || altKey) return;
    if (key.toLowerCase() === "p" && game.may_pass) call(null);
    else if (names.length <= 10 && /^\d$/.test(key) && key < names.length) call(Number(key));
  }
  const group = { role: "group", "aria-label": "Your call", tabindex: -1, onkeydown };
  return h("div", { class: ["calls", names.length > 4 && "many"], ...group }, buttons, pass);
}
