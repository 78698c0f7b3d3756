// A replay at an address of its own. It takes no seat.

import { button, h, sheet, title } from "../lib/dom.js";
import { scoreInWords } from "../lib/narration.js";
import { gameName } from "../lib/wording.js";
import { replay } from "../parts/replay.js";
import { story } from "../parts/story.js";

export async function show({ root, query }, id) {
  title("Replay");
  const { element, table, game } = await replay(id, Number(query.get("seat")));
  const bar = h(
    "div",
    { class: "bar" },
    h("p", {}, h("bdi", {}, gameName(game)), ` · ${scoreInWords(game, table)}`),
    button("Rules", () => sheet(root, "The rules", story(game))),
    h("a", { class: "button", href: `tables/${id}/rounds.csv` }, "CSV"),
    history.length > 1 && button("Leave", () => history.back()),
  );
  root.append(h("div", { class: "shell" }, bar, element));
}
