// Open a room.

import { field, form, h, number, tick, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { ask } from "../lib/link.js";
import { hostedRooms, keepRoom, recall, remember } from "../lib/store.js";
import { clockField, gamePicker } from "../parts/games.js";

const ENDLESS = 1_000_000;

export async function show({ root, query }) {
  title("Host a game");
  if (query.has("key")) remember("key", query.get("key"));
  const setup = await json("page/setup");
  const key = h("input", { type: "password", autocomplete: "off", value: recall("key") });
  const picker = gamePicker(setup.games, () => key.value);
  const clock = clockField("Seconds for a turn", 60);
  const rounds = number("", 1, ENDLESS, "Until I stop");
  const automatic = tick("After my first deal, deal again 10 seconds after each reveal");
  const silence = tick("Silence is a pass, where passing is allowed", { checked: true });
  const spoilers = tick("Show players the bots’ plan", { checked: true });

  async function open() {
    const { code, host_token: token } = await ask(
      {
        type: "open",
        key: key.value,
        gather: true,
        game: await picker.read(),
        seconds: clock.read(),
        rounds: Number(rounds.value) || ENDLESS,
        manual: !automatic.box.checked,
        rest: 10,
        silence: silence.box.checked ? "pass" : "forfeit",
        spoilers: spoilers.box.checked,
      },
      ["opened"],
    );
    remember("key", key.value);
    keepRoom(code, token);
    location.hash = `room/${code}`;
  }

  const rooms = hostedRooms().map((code) => h("a", { href: `#room/${code}` }, code));
  const hint = "It is in the host link that the server prints.";
  root.append(
    form(
      { class: "card stack" },
      open,
      h("h1", {}, "Host a game"),
      rooms.length > 0 && h("p", { class: "row" }, "Your rooms:", rooms),
      picker,
      h(
        "div",
        { class: "columns" },
        picker.sizes,
        clock,
        setup.needs_key && field("Server key", key, hint),
      ),
      h(
        "details",
        {},
        h("summary", {}, "More settings"),
        field("Rounds", rounds),
        automatic,
        silence,
        spoilers,
      ),
      h("button", { class: "primary" }, "Open the room"),
    ),
  );
}
