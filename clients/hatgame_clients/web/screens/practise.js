import { field, form, h, number, tick, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { ask } from "../lib/link.js";
import { clockSelect, gameFace } from "../parts/games.js";
import { keepSeat } from "../parts/joining.js";

const MOST_AT_FIRST = 12;

export async function show({ root }, name) {
  const { games, practice: most } = await json("page/setup");
  const game = games.find((each) => each.name === name);
  if (!game) throw new Error(`there is no game called ${name}`);
  title(`Practise ${name}`);

  const players = number(Math.min(game.players, MOST_AT_FIRST), 2, most.players);
  const colours = number("", 2, most.colours, "As usual");
  const seat = number("", 0, most.players - 1, "Any");
  const clock = clockSelect();
  const vary = tick("Vary the size and colours each round, as an interviewer would");
  const given = (input) => (input.value === "" ? null : Number(input.value));

  async function start() {
    const size = { players: given(players), colours: given(colours), seat: given(seat) };
    const manner = { seconds: given(clock), vary: vary.box.checked };
    const welcome = await ask({ type: "practise", game: name, ...size, ...manner }, ["welcome"]);
    keepSeat(welcome, true);
    location.hash = welcome.code;
  }

  root.append(
    form(
      { class: "card narrow stack" },
      start,
      h("h1", {}, "Practise"),
      h("div", { class: "game plain" }, gameFace(game)),
      h(
        "div",
        { class: "columns" },
        field("Players", players),
        field("Colours", colours),
        field("Your seat, from 0", seat),
        field("Clock", clock),
      ),
      vary,
      h(
        "p",
        { class: "quiet" },
        "Bots take the other seats. A coach marks your reasoning, not your luck.",
      ),
      h("button", { class: "primary" }, "Start"),
    ),
  );
}
