// The players, drawn in a circle, a line or as the graph of who sees whom.

import { h, svg } from "../lib/dom.js";
import { guessName, hatName, telling, unknownsInWords } from "../lib/wording.js";
import { callInWords, chip, fitsOnAHat, hat } from "./hat.js";

const LINES = ["ahead", "next", "path"];
const MOST_IN_A_CIRCLE = 8;
const MOST_IN_A_GRAPH = 16;
const MOST_WITH_NAMES = 30;

/**
 * `hats` has a hat or null for each seat, and is null while the hats are off. `calls` lists
 * `{seat, call}` in order. `speaking` are the seats whose moment it is. After the round, `marks`
 * says who was right.
 */
export function scene({
  game,
  sees,
  names,
  me,
  mine = "You",
  hats,
  calls = [],
  speaking = [],
  marks,
}) {
  const shape = shapeOf(game);
  const bySeat = Array.from(names, () => []);
  for (const call of calls) bySeat[call.seat].push(call);
  const places = names.map((_, seat) => place(seat, game.players, me ?? 0));

  const seats = names.map((name, seat) => {
    const unseen = seat === me ? "own" : "covered";
    const worn = hats ? (hats[seat] ?? unseen) : "none";
    const said = bySeat[seat].at(-1);
    const guessed = marks && said && (said.call !== null || said.forfeit);
    const mark = guessed && (marks[seat] ? "right" : "wrong");
    const asking = game.askings > 1 && said && (said.asking ?? bySeat[seat].length);
    const label = seat === me ? mine : (name ?? "free");
    const seen = (hats?.[seat] ?? null) !== null && hatName(game, worn);
    const caption = seen && !(game.numbers && fitsOnAHat(seen)) ? seen : "\u00a0";
    const story = [
      `Seat ${seat}, ${label}`,
      hats && game.colours && `hat ${seen || (worn === "own" ? "unknown" : "out of sight")}`,
      said && callInWords(game, said) + (asking ? ` at asking ${asking}` : ""),
      mark,
      speaking.includes(seat) && "being asked",
    ];
    const kinds = ["seat", seat === me && "me", speaking.includes(seat) && "speaking", mark];
    return h(
      "li",
      { class: [...kinds, name === null && "free"], "--x": places[seat].x, "--y": places[seat].y },
      h("span", { class: "unseen" }, `${story.filter(Boolean).join(", ")}.`),
      h(
        "div",
        { class: "figure", "aria-hidden": "true" },
        hat(game, worn),
        mark && h("span", { class: "mark" }, mark === "right" ? "✓" : "✗"),
        h("bdi", { class: "colour" }, caption),
        h("span", { class: "who" }, h("b", {}, seat), h("bdi", {}, label)),
        h(
          "span",
          { class: "said" },
          said && chip(game, said.call, said),
          asking && h("small", {}, `#${asking}`),
        ),
        said?.heard_as !== undefined && h("span", { class: "misheard" }, "misheard"),
      ),
    );
  });

  const crowd = game.players > MOST_WITH_NAMES;
  return h(
    "div",
    {
      class: ["scene", shape, crowd && "crowd", game.players > MOST_IN_A_CIRCLE && "tight"],
      "--players": game.players,
    },
    game.sight === "ahead" && h("p", { class: "caption" }, "Seat 0 is at the back. All face →"),
    shape === "circle" && floor(game.sight === "all" ? [] : sees, places, me),
    h("ol", { class: "seats", "aria-label": "The seats" }, seats),
  );
}

/** Draw a table as it stands, or as its last round ended. */
export function tableScene(table) {
  const { game, sees, names, seat: me, hats, result } = table;
  if (!hats && result) return resultScene(table, result);
  const calls = table.heard.map(([seat, call]) => ({ seat, call }));
  if (table.own) calls.push({ ...table.own, seat: me });
  // While all speak at once, a ring round everyone would say nothing.
  const speaking = game.order === "together" ? [] : table.step?.seats;
  return [
    table.void && voidNotice(table.void),
    scene({ game, sees, names, me, hats, calls, speaking }),
  ];
}

export function resultScene({ game, sees, names, seat: me, mine }, result) {
  const { hats, calls, seat_right: marks } = result;
  const unknowns = unknownsInWords(game, result.unknowns);
  const misheard = calls.filter((said) => said.heard_as !== undefined);
  return [
    unknowns && h("p", { class: "secret", tabindex: 0 }, h("b", {}, unknowns)),
    scene({ game, sees, names, me, mine, hats, calls, marks }),
    misheard.map((said) =>
      h(
        "p",
        { class: "counts" },
        `Seat ${said.seat} ${callInWords(game, said)}, `,
        `but was heard as ${guessName(game, said.heard_as)}.`,
      ),
    ),
  ];
}

function voidNotice({ round, reason }) {
  const words = `A deal for round ${round} was void, and does not count: ${reason}`;
  return h("p", { class: "notice", role: "status" }, words);
}

/** What one seat is told in private. `who` is "you", or names the seat. */
export function toldCard(game, seat, told, who) {
  const { subject, value } = telling(game, seat, told);
  return h(
    "p",
    { class: "secret", tabindex: 0 }, // a long one scrolls
    h("small", {}, `Told to ${who}, in private: `),
    h("b", {}, value),
    h("span", {}, ` ${subject}`),
  );
}

/** Count hats or guesses in words: "3 red, 1 blue", or "3 × 7, 1 × 9". */
export function tally(values, name) {
  const counts = new Map();
  for (const value of values.filter((each) => each !== null).sort((a, b) => a - b)) {
    counts.set(name(value), (counts.get(name(value)) ?? 0) + 1);
  }
  const times = (word) => (/^\p{L}/u.test(word) ? "" : "× ");
  return [...counts].map(([word, count]) => `${count} ${times(word)}${word}`).join(", ");
}

function shapeOf({ sight, players, colours }) {
  if (LINES.includes(sight) || !colours) return "line";
  return players <= (sight === "all" ? MOST_IN_A_CIRCLE : MOST_IN_A_GRAPH) ? "circle" : "line";
}

/** Go clockwise round a circle with `me` at the bottom, in hundredths of the scene. */
function place(seat, players, me) {
  const angle = (2 * Math.PI * (seat - me)) / players + (players === 2 ? Math.PI / 2 : 0);
  return { x: 50 - 50 * Math.sin(angle), y: 50 + 50 * Math.cos(angle) };
}

function floor(sees, places, me) {
  const arrows = sees.flatMap((seen, seat) =>
    seen.map((other) => {
      const [from, to] = [places[seat], places[other]];
      const length = Math.hypot(to.x - from.x, to.y - from.y);
      const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
      const tip = Math.max(length - 17, length * 0.62);
      return svg("path", {
        class: ["gaze", seat === me && "mine"],
        d: `M0 0H${length}M${tip - 2.5} -1.8L${tip} 0L${tip - 2.5} 1.8`,
        transform: `translate(${from.x} ${from.y}) rotate(${degrees})`,
      });
    }),
  );
  const top = svg("circle", { class: "table-top", cx: 50, cy: 50, r: 50 });
  return svg(
    "svg",
    { class: "floor", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    top,
    arrows,
  );
}
