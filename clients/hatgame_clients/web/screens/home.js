import { field, form, h, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { recall } from "../lib/store.js";
import { gameFace } from "../parts/games.js";
import { hasClosed, nameInput, takeSeat } from "../parts/joining.js";

export async function show({ root }) {
  title("");
  const typing = { autocomplete: "off", autocapitalize: "characters", spellcheck: "false" };
  const code = h("input", { class: "code-input", required: true, maxlength: 12, ...typing });
  const name = nameInput();
  async function join() {
    const letters = code.value.replace(/[\s-]/g, "").toUpperCase();
    await takeSeat(letters, name.value).catch(async (refusal) => {
      if (!(await hasClosed(letters))) throw refusal; // else its link shows the final scores
    });
    location.hash = letters;
  }
  const games = h("div", { class: "games" });
  const last = recall("last seat");
  root.append(
    h("h1", {}, "You can see other people’s hats. What is yours?"),
    form(
      { class: "card stack joining" },
      join,
      h("h2", {}, "Join a game"),
      h("div", { class: "columns" }, field("Code", code), field("Your name", name)),
      h("button", { class: "primary" }, "Join"),
      recall(`seat ${last}`) && h("a", { href: `#${last}` }, `Back to your seat at ${last}`),
    ),
    h("section", { class: "stack" }, h("h2", {}, "Practise alone"), games),
    h("p", {}, "Running a class or a party? ", h("a", { href: "#host" }, "Host a game")),
  );
  const card = (game) => h("a", { class: "game", href: `#practise/${game.name}` }, gameFace(game));
  const setup = await json("page/setup");
  games.append(...setup.games.map(card));
  const contest = h("a", { href: "#contest" }, setup.contest);
  if (setup.contest) root.prepend(h("p", { class: "notice" }, "A contest is on here: ", contest));
}
