// The host's own choice of a deal: each seat's hat, and then each unknown.

import { field, form, h, number, select, sheet } from "../lib/dom.js";
import { hatsOf, spell } from "../lib/wording.js";

/** `deal(values)` may be refused, and then the choices stay as they are. */
export function chooseDeal(root, game, names, deal) {
  const hatLabel = (hat) => (game.numbers ? spell(game, hat) : game.colour_names[hat]);
  const hats = game.colour_names.length ? names : [];
  const choosers = [
    ...hats.map((name, seat) => among(`Seat ${seat}: ${name}`, hatsOf(game), hatLabel)),
    ...(game.unknowns ?? []).map(([name, values]) =>
      Array.isArray(values)
        ? among(name, values, (value) => spell(game, value))
        : within(name, ...values.split("..")),
    ),
  ];
  async function submit() {
    await deal(choosers.map(({ read }) => read()));
    dialog.close();
  }
  const warning = "Keep this off the projector. The CSV will mark the round as practice.";
  const fields = choosers.map(({ element }) => element);
  const dialog = sheet(
    root,
    "Choose the deal",
    h("p", { class: "notice" }, warning),
    form(
      { class: "stack" },
      submit,
      h("div", { class: "columns" }, fields),
      h("button", { class: "primary" }, "Deal these"),
    ),
  );
}

function among(label, values, name) {
  const list = select(values.map((value, place) => [place, name(value)]));
  return { element: field(label, list), read: () => values[list.value] };
}

/** It is sent as text, in which no digit of a long number is lost. */
function within(name, low, high) {
  const input = Object.assign(number(low, low, high), { required: true });
  return { element: field(`${name}, from ${low} to ${high}`, input), read: () => input.value };
}
