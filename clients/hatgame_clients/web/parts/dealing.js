// The host's own choice of a deal: each seat's hat, and then each unknown.

import { button, field, form, h, number, select } from "../lib/dom.js";
import { hatsOf, spell } from "../lib/wording.js";

export function chooseDeal(root, game, names, deal) {
  const hatLabel = (hat) => (game.numbers ? spell(game, hat) : `${hat} ${game.colour_names[hat]}`);
  const hats = game.colour_names.length ? names : [];
  const choosers = [
    ...hats.map((name, seat) => among(`${seat} ${name}`, hatsOf(game), hatLabel)),
    ...(game.unknowns ?? []).map(([name, values]) =>
      Array.isArray(values)
        ? among(name, values, (value) => spell(game, value))
        : within(name, ...values.split("..")),
    ),
  ];
  const dialog = h("dialog", { "aria-label": "Choose the deal", onclose: () => dialog.remove() });
  function submit() {
    deal(choosers.map(({ read }) => read()));
    dialog.close();
  }
  dialog.append(
    form(
      { class: "stack" },
      submit,
      h("h2", {}, "Be the executioner"),
      h(
        "p",
        { class: "notice" },
        "Keep this off the projector. The table will be logged as practice.",
      ),
      h(
        "div",
        { class: "columns" },
        choosers.map(({ element }) => element),
      ),
      h(
        "div",
        { class: "row" },
        h("button", { class: "primary" }, "Deal these"),
        button("Cancel", () => dialog.close()),
      ),
    ),
  );
  root.append(dialog);
  dialog.showModal();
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
