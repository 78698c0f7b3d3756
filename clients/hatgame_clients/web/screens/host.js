// Open a room.

import { field, form, h, number, tick, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { ask } from "../lib/link.js";
import { recall, remember } from "../lib/store.js";
import { clockSelect, gamePicker } from "../parts/games.js";

const ENDLESS = 1_000_000;

export async function show({ root, query }) {
  title("Host a game");
  if (query.has("key")) remember("key", query.get("key"));
  const setup = await json("page/setup");
  const key = h("input", { type: "password", autocomplete: "off", value: recall("key") });
  const picker = gamePicker(setup.games, () => key.value);
  const clock = clockSelect(60);
  const rounds = number("", 1, ENDLESS, "Until I stop");
  const automatic = tick("After my first deal, deal again 10 seconds after each reveal");
  const silence = tick("Silence is a pass, where passing is allowed", { checked: true });
  const spoilers = tick("Show players the bots’ plan", { checked: true });

  async function open() {
    const settings = {
      game: await picker.read(),
      seconds: Number(clock.value),
      rounds: Number(rounds.value) || ENDLESS,
      manual: !automatic.box.checked,
      rest: 10,
      silence: silence.box.checked ? "pass" : "forfeit",
      spoilers: spoilers.box.checked,
    };
    const opened = await ask({ type: "open", key: key.value, gather: true, ...settings }, [
      "opened",
    ]);
    remember("key", key.value);
    remember(`host ${opened.code}`, opened.host_token);
    remember("last room", opened.code);
    location.hash = `room/${opened.code}`;
  }

  const last = recall("last room");
  root.append(
    form(
      { class: "card stack" },
      open,
      h(
        "div",
        { class: "spread" },
        h("h1", {}, "Host a game"),
        recall(`host ${last}`) && h("a", { href: `#room/${last}` }, `Back to room ${last}`),
      ),
      picker,
      h(
        "div",
        { class: "columns" },
        field("Time for each turn", clock),
        field("Rounds", rounds),
        setup.needs_key &&
          field("Server key", key, "It is in the host link that the server prints."),
      ),
      h("div", {}, automatic, silence, spoilers),
      h("button", { class: "primary" }, "Open the room"),
    ),
  );
}
