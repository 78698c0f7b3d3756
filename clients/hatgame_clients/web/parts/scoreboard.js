// The tables of a room, side by side. A table shows hats only from a reveal to the next deal.

/** @import { Board, BoardTable } from "messages" */
import { capital, counted, h, listing, slot } from "../lib/dom.js";
import { breadth, fitted } from "../lib/fit.js";
import { bell, deciding, nameOf, scoreInWords, verdict, voidInWords } from "../lib/narration.js";
import { hat } from "./hat.js";
import { countdown } from "./heading.js";

const NAME_ASPECT = 5.5;

/**
 * On a `wall` it fills its box. `actions(table, index)` gives some facts, and a function that
 * builds a table's controls from them. Cards last, so that no button is replaced under a finger.
 */
export function scoreboard({ wall = false, actions = null }) {
  const element = slot("div", { class: ["tables", wall && "stage"] });
  let [cards, shown] = [[], null];

  /** @param {Board} board */
  function show(board) {
    if (board === shown) return;
    shown = board;
    element.show(
      board.tables.map(({ table }) => table),
      () => {
        cards = board.tables.map(() => card(wall, actions));
        const list = h("ul", { class: "scoreboard", "aria-label": "Tables" }, cards);
        // In ems, as the styles have them: a card's width, its heading, and a line for each name.
        const lines = Math.min(board.tables[0]?.names.length, 6);
        return wall ? fitted(list, 11 / (3.8 + 1.2 * lines)) : list;
      },
    );
    // Tables may differ in size, so right guesses are counted for each seat.
    const merits = board.tables.map(({ score, names }) =>
      board.game.score === "right" ? score.right / names.length : score.wins,
    );
    const [best, worst] = [Math.max(...merits), Math.min(...merits)];
    for (const [index, each] of cards.entries()) {
      each.show(board, index, best > worst && merits[index] === best);
    }
  }
  return { element, show };
}

function card(wall, actions) {
  const [title, state, clock] = [slot("h2"), slot("p", { class: "state" }), countdown()];
  const [seats, score] = [slot("div", { class: "stage" }), slot("p", { class: "score" })];
  const controls = slot("div", { class: "row" });
  const top = h("div", { class: "spread" }, title, clock, wall && score);
  const element = h("li", {}, top, state, seats, !wall && [score, controls]);

  /** @param {Board} board */
  function show(board, index, leading) {
    const table = board.tables[index];
    const game = { ...board.game, colour_names: table.colour_names };
    const last = board.closed ? null : table.last; // among final scores, "Lost" would mislead
    element.className = `card ${last ? (last.won ? "won" : "lost") : table.state}`;
    const star = h("span", { class: "star", role: "img", "aria-label": "in the lead" }, " ★");
    title.show([leading], () => [`Table ${index + 1}`, leading && star]);
    const words = last ? verdict(table, last) : stateInWords(game, table);
    state.show(words, () => h("span", { "--breadth": breadth(words) }, words));
    clock.show(table.step && { seconds: table.step.seconds, at: performance.now() }, board);
    const worn = table.names.map((_, seat) => last?.hats[seat] ?? (table.step ? "hidden" : "none"));
    seats.show([table.names, worn], () => roster(game, table, worn, wall));
    const { wins, right, rounds } = table.score;
    const brief = game.score === "right" ? `${right} right` : `won ${wins}/${rounds}`;
    const timed = wall && !clock.hidden; // there is room for only one of them
    score.show(!timed && table.score, () => (wall ? brief : scoreInWords(game, table.score)));
    if (actions) controls.show(...actions(table, index));
  }
  return Object.assign(element, { show });
}

function roster(game, table, worn, wall) {
  const most = wall ? 40 : 12;
  const entry = (picture, name) =>
    h("li", {}, picture, h("bdi", { "--breadth": breadth(name) }, name));
  const entries = table.names
    .slice(0, most)
    .map((name, seat) =>
      entry(hat(game, worn[seat]), name === null ? "free" : nameOf(table, seat)),
    );
  if (table.names.length > most) entries.push(entry(null, `and ${table.names.length - most} more`));
  const list = h("ul", { class: "roster" }, entries);
  return wall ? fitted(list, NAME_ASPECT) : list;
}

/** @param {BoardTable} table */
function stateInWords(game, table) {
  const { state, step, names } = table;
  if (step)
    return (game.askings > 1 ? `${capital(bell(step.asking))}. ` : "") + deciding(table, step);
  if (table.void) return voidInWords(table.void);
  if (state === "filling")
    return counted(names.filter((name) => name === null).length, "free seat");
  return { ready: "Ready", playing: "Playing", ended: "Finished" }[state];
}

/**
 * Say where a room of several tables stands.
 * @param {Board} board
 */
export function roomInWords({ tables, closed, paused }) {
  if (closed || paused) return closed ? "Final scores" : "Paused";
  const playing = [...tables.keys()].filter((index) => tables[index].state === "playing");
  if (playing.length === tables.length) return "The hats are on";
  const numbers = listing(playing.map((index) => index + 1));
  if (playing.length > 3) return `Waiting for ${playing.length} tables`;
  if (playing.length) return `Waiting for table${playing.length > 1 ? "s" : ""} ${numbers}`;
  const results = tables.filter(({ last }) => last);
  if (!results.length) return "Time to make a plan";
  const won = results.filter(({ last }) => last.won).length;
  return `${won} of ${counted(results.length, "table")} won that round`;
}
