// Choosing a game and its settings.

import { field, h, number, sentence, slot } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { NO_CLOCK } from "../lib/practice.js";
import { hat } from "./hat.js";
import { list } from "./story.js";

const MOST_AT_FIRST = 10;
const TYPING_MS = 400;
const EXAMPLE = 'players = 4\ncolours = ["red", "green", "blue"]\nsight = "ring"';

export function gameFace(game) {
  const { name, description, colour_names: names } = game;
  const hats = names.slice(0, 4).map((_, colour) => hat(game, colour));
  return [h("span", { class: "hats" }, hats), h("strong", {}, name), h("span", {}, description)];
}

export function usualSize({ players }) {
  return Math.min(players, MOST_AT_FIRST);
}

/** Any time may be typed, and none means no clock. */
export function clockField(label, seconds = NO_CLOCK) {
  const input = Object.assign(number("", 0.01, NO_CLOCK, "No clock"), { step: "any" });
  const set = (value) => Object.assign(input, { value: value < NO_CLOCK ? value : "" });
  set(seconds);
  return Object.assign(field(label, input), { set, read: () => Number(input.value) || NO_CLOCK });
}

/**
 * Offer the built-ins and a place to paste a file, and perhaps to `keep` the present game.
 * `read()` gives the game's keys, or null to keep it. The caller places the fields in `sizes`.
 * `secret()` gives the server's key or a room's host token.
 */
export function gamePicker(games, secret, { keep = false } = {}) {
  const text = h("textarea", { rows: 7, spellcheck: "false", placeholder: EXAMPLE });
  // Its height is fixed, so that no button moves while someone is pressing it.
  const meaning = slot("div", { class: "meaning", "aria-live": "polite", tabindex: 0 });
  const pasting = h("div", { class: "columns wide" }, field("Game file", text), meaning);
  const [players, colours] = [number("", 2, 1000, "As in the file"), number("", 2, 1000)];
  const sizes = [field("Seats at a table", players), field("Colours", colours)];
  const own = { face: [h("strong", {}, "Your own"), h("span", {}, "Paste a game file.")] };
  const present = { face: [h("strong", {}, "The same game")], size: null };
  const choices = [
    ...(keep ? [present] : []),
    ...games.map((game) => ({ game, face: gameFace(game) })),
    own,
  ];
  let chosen, timer;

  const readPasted = () => json("page/game", { secret: secret(), body: text.value });
  async function explain() {
    const typed = text.value;
    const read = typed.trim() && (await readPasted().catch(({ message }) => ({ message })));
    if (typed !== text.value) return;
    const refusal = () => h("p", { class: "error" }, sentence(read.message));
    meaning.show(read, () => (read.message ? refusal() : list(read.rules)));
  }
  text.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(explain, TYPING_MS);
  });

  /** No size or colours carry over from one game to another. */
  function choose(choice) {
    const { game, size = game && usualSize(game) } = choice;
    [chosen, radios[choices.indexOf(choice)].checked] = [choice, true];
    [players.value, colours.value] = [size ?? "", ""];
    colours.placeholder =
      game?.keys.colours === "players" ? "As many as seats" : game?.colour_names.length;
    [pasting.hidden, sizes[1].hidden] = [choice !== own, !game];
  }
  const radios = choices.map((choice) =>
    h("input", { type: "radio", name: "game", oninput: () => choose(choice) }),
  );
  const labels = choices.map(({ face }, at) =>
    h("label", { class: "choice" }, radios[at], h("span", { class: "game" }, face)),
  );
  choose(keep ? present : (choices.find((choice) => choice.game?.name === "ebert") ?? own));

  async function read() {
    if (chosen === present) return null;
    const typed = Object.entries({ players, colours }).filter(([, input]) => input.value);
    const changes = Object.fromEntries(typed.map(([key, input]) => [key, Number(input.value)]));
    return { ...(chosen.game ?? (await readPasted())).keys, ...changes };
  }
  const element = h(
    "fieldset",
    { class: "stack" },
    h("legend", {}, "Game"),
    h("div", { class: "games" }, labels),
    pasting,
  );
  return Object.assign(element, {
    read,
    sizes,
    size: () => Number(players.value) || null,
    /** Go back to the present game, which has tables of this size. */
    reset: (size) => choose(Object.assign(present, { size })),
  });
}
