// For the wall: everything fits, and is as large as it can be.

import { counted, eachFrame, h, problem, slot, title } from "../lib/dom.js";
import { breadth, fitted, shrunk } from "../lib/fit.js";
import { json } from "../lib/http.js";
import { narrate, scoreInWords } from "../lib/narration.js";
import { Watcher } from "../lib/watcher.js";
import { gameName } from "../lib/wording.js";
import { heading } from "../parts/heading.js";
import { invite } from "../parts/invite.js";
import { sceneFacts, tableScene } from "../parts/scene.js";
import { roomInWords, scoreboard } from "../parts/scoreboard.js";
import { list } from "../parts/story.js";

const NAME_ASPECT = 4;

export async function show({ root, signal }, typed, picked) {
  const code = typed.toUpperCase();
  title(`Projector ${code}`);
  const setup = await json("page/setup");
  if (signal.aborted) return;

  const index = Number(picked ?? 0);
  const watcher = new Watcher(code, index, signal, eachFrame(draw));
  const [about, top, stage] = [slot("p"), heading(), slot("div", { class: "stage" })];
  const [tables, fact, side] = [
    scoreboard({ wall: true }),
    slot("p", { class: "fact" }),
    slot("aside"),
  ];
  const main = h(
    "div",
    { class: "column" },
    h("div", { class: "bar" }, about),
    top,
    stage,
    tables.element,
    fact,
  );

  function draw() {
    const { board, refusal } = watcher;
    if (!board)
      return refusal && root.replaceChildren(problem("There is nothing to show", refusal));
    const { game, waiting, closed } = board;
    // A closed room shows its scores, unless its one table has a last reveal to show.
    const alone = board.tables.length === 1 && (!closed || watcher.table?.result);
    const one = board.tables[index] && (picked || alone) ? watcher.table : null;
    const many = !one && board.tables.length > 0;
    const late =
      board.tables.length > 0 && waiting.length > 0 && `${waiting.length} waiting for a seat`;
    const words = [
      gameName(game),
      one && !alone && `table ${index + 1}`,
      one?.hats && `round ${one.round}`,
      one?.score.rounds && scoreInWords(game, one.score),
      !closed && late,
    ];
    about.show(words, () => words.filter(Boolean).join(" · "));
    [stage.hidden, tables.element.hidden] = [many, !many];
    top.clock.show(one?.clock, board);
    if (one) {
      top.show(narrate(one));
      stage.show(sceneFacts(one), () => tableScene(one, { follow: true }));
    } else if (many) {
      top.show({ headline: roomInWords(board) });
      stage.show(null);
      tables.show(board);
    } else {
      const count = waiting.length
        ? `${counted(waiting.length, "player")} so far`
        : "Join on your phone";
      top.show({ headline: closed ? "This room closed before anyone played" : count });
      stage.show(waiting, () =>
        fitted(h("ul", { class: "arrivals" }, waiting.map(arrival)), NAME_ASPECT),
      );
    }
    const briefing = closed ? null : (one?.game.briefing ?? board.briefing);
    const turning = briefing && !briefing.story.includes(briefing.fact) && briefing.fact;
    fact.show(turning, () => turning);
    const open = !board.locked && !closed;
    root.classList.toggle("gathering", !board.tables.length);
    side.show([open, briefing?.story], () => [
      open && invite(code, setup.join_url),
      briefing && shrunk(list(briefing.story, "story")),
    ]);
  }
  root.append(h("div", { class: "shell" }, main, side));
}

function arrival(name) {
  return h("li", {}, h("bdi", { "--breadth": breadth(name, name.length > 16) }, name));
}
