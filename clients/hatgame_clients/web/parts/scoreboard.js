// The tables of a room, side by side. A table shows hats only from a reveal to the next deal.

import { h } from "../lib/dom.js";
import { unknownsInWords } from "../lib/wording.js";
import { hat } from "./hat.js";
import { scoreInWords } from "./status.js";

const STATES = { filling: "Has free seats", ready: "Ready", playing: "Hats on", ended: "Finished" };
const MOST_HATS = 12;

/** `actions(table, index)` may add controls to each table. */
export function scoreboard({ game, tables, closed }, actions = () => null) {
  // Tables may differ in size, so right guesses are counted per seat.
  const merit = ({ score, names }) =>
    game.score === "right" ? score.right / names.length : score.wins;
  const best = Math.max(...tables.map(merit));
  const someBehind = tables.some((table) => merit(table) < best);

  const cards = tables.map((table, index) => {
    const { names, score, colour_names: colours } = table;
    const last = closed ? null : table.last; // among final scores, "Lost" would mislead
    const state = last ? (last.won ? "✓ Won" : "✗ Lost") : stateInWords(game, table);
    const shown = names.slice(0, MOST_HATS);
    const worn = (seat) => last?.hats[seat] ?? (table.state === "playing" ? "covered" : "none");
    const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
    return h(
      "li",
      { class: ["card stack", last && (last.won ? "won" : "lost")] },
      h(
        "div",
        { class: "spread" },
        h("h3", {}, `Table ${index + 1}`, someBehind && merit(table) === best && star()),
        h("span", { class: "state" }, state),
      ),
      h(
        "div",
        { class: "hats" },
        shown.map((_, seat) => hat({ ...game, colour_names: colours }, worn(seat))),
      ),
      last?.unknowns && h("p", {}, unknownsInWords(game, last.unknowns)),
      h(
        "p",
        { class: "names" },
        shown.map((name) => h("bdi", {}, name ?? "free")),
        more,
      ),
      h("meter", { value: score.wins, max: score.rounds || 1, "aria-hidden": "true" }),
      h("p", { class: "score" }, scoreInWords(game, score)),
      actions(table, index),
    );
  });
  return h("ul", { class: "scoreboard", "aria-label": "Tables" }, cards);
}

function stateInWords(game, { state }) {
  return state === "playing" && !game.colours ? "Playing" : STATES[state];
}

function star() {
  return h("span", { class: "star", role: "img", "aria-label": "in the lead" }, " ★");
}
