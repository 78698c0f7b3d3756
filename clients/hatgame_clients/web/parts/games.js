// Choosing a game and its settings.

import { field, h, number, select, sentence, slot } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { hat } from "./hat.js";
import { rulesList } from "./status.js";

const NO_CLOCK = 86400;
const EXAMPLE = 'players = 4\ncolours = ["red", "green", "blue"]\nsight = "ring"';

export function gameFace(game) {
  const { name, description, colour_names: names } = game;
  const hats = names.slice(0, 4).map((_, colour) => hat(game, colour));
  return [h("span", { class: "hats" }, hats), h("strong", {}, name), h("span", {}, description)];
}

export function clockSelect(chosen = NO_CLOCK) {
  const times = [...new Set([10, 20, 30, 60, 120, 300, chosen])].filter((s) => s !== NO_CLOCK);
  return select([[NO_CLOCK, "No clock"], ...times.map((s) => [s, `${s} seconds`])], chosen);
}

/**
 * Offer the built-ins and a place to paste a file. `read()` gives the game's keys.
 * `secret()` gives the server's key or a room's host token.
 */
export function gamePicker(games, secret) {
  const text = h("textarea", { rows: 6, spellcheck: "false", placeholder: EXAMPLE });
  const meaning = slot("div", { "aria-live": "polite" });
  const colours = number("", 2, 1000, "As in the game");
  const pasting = h("div", { class: "stack", hidden: true }, field("Game file", text), meaning);
  const recolouring = field("Colours", colours);
  let chosen = games.find((game) => game.name === "ebert") ?? games[0];

  const readPasted = () => json("page/game", { secret: secret(), body: text.value });
  text.addEventListener("change", async () => {
    const read = await readPasted().catch((error) => ({ error: error.message }));
    const refusal = () => h("p", { class: "error" }, sentence(read.error));
    meaning.show(read, () => (read.error ? refusal() : rulesList(read, read.rules)));
  });

  function choice(game, face) {
    function onchange() {
      chosen = game;
      pasting.hidden = Boolean(game);
      recolouring.hidden = !game;
    }
    const radio = h("input", { type: "radio", name: "game", checked: game === chosen, onchange });
    return h("label", { class: "choice" }, radio, h("span", { class: "game" }, face));
  }
  const own = [h("strong", {}, "Your own"), h("span", {}, "Paste a game file, in TOML or JSON.")];
  const choices = [...games.map((game) => choice(game, gameFace(game))), choice(null, own)];
  const element = h(
    "fieldset",
    { class: "stack" },
    h("legend", {}, "Game"),
    h("div", { class: "games" }, choices),
    pasting,
    recolouring,
  );
  element.read = async () => {
    if (!chosen) return (await readPasted()).keys;
    return colours.value ? { ...chosen.keys, colours: Number(colours.value) } : chosen.keys;
  };
  return element;
}
