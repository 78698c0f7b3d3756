import { field, h, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { progressIn } from "../lib/practice.js";
import { recall } from "../lib/store.js";
import { gameFace } from "../parts/games.js";
import { joinForm } from "../parts/joining.js";

export async function show({ root }) {
  title("");
  const typing = { autocomplete: "off", autocapitalize: "characters", spellcheck: "false" };
  const code = h("input", { class: "code-input", required: true, maxlength: 12, ...typing });
  const letters = () => code.value.replace(/[\s-]/g, "").toUpperCase();
  const enter = (room) => location.assign(`#${room}`);
  const [games, last] = [h("div", { class: "games" }), recall("last seat")];
  root.append(
    h("h1", {}, "You can see other people’s hats. What is yours?"),
    joinForm(
      { class: "card stack" },
      letters,
      enter,
      h("h2", {}, "Join a game"),
      recall(`seat ${last}`) && h("a", { href: `#${last}` }, `Back to your seat at ${last}`),
      field("Code", code),
    ),
    h("section", { class: "stack" }, h("h2", {}, "Practise alone"), games),
    h("p", {}, "Running a class or a party? ", h("a", { href: "#host" }, "Host a game")),
  );
  const setup = await json("page/setup");
  games.append(...setup.games.map(card));
  const contest = h("a", { href: "#contest" }, setup.contest);
  if (setup.contest) root.prepend(h("p", { class: "notice" }, "A contest is on here: ", contest));
}

function card(game) {
  const { rounds, best } = progressIn(game.name);
  const progress = rounds > 0 && h("b", {}, `Best streak: ${best}`);
  return h("a", { class: "game", href: `#practise/${game.name}` }, gameFace(game), progress);
}
