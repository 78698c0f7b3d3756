// For the wall. It is a watcher, so the server tells it only what every player may know.

import { counted, eachFrame, h, problem, slot, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { Link } from "../lib/link.js";
import { Table } from "../lib/table.js";
import { gameName } from "../lib/wording.js";
import { invite } from "../parts/invite.js";
import { tableScene } from "../parts/scene.js";
import { scoreboard } from "../parts/scoreboard.js";
import { countdown, headline, roundInWords, rulesList, scoreInWords } from "../parts/status.js";

export async function show({ root, signal }, typed, picked) {
  const code = typed.toUpperCase();
  title(`Projector ${code}`);
  const setup = await json("page/setup");
  if (signal.aborted) return;

  let board, table;
  const index = Number(picked ?? 0);
  const link = new Link({ type: "watch", code, table: index, board: true }, hear, signal);
  // A closed room shows its scores, unless its one table has a last reveal to show.
  const alone = () => board.tables.length === 1 && (!board.closed || table?.result);
  const followed = () => (board?.tables[index] && (picked || alone()) ? table : null);
  const [heading, stage, side] = [
    slot("div", { class: "heading" }),
    slot(),
    slot("div", { class: "stack" }),
  ];
  const clock = countdown(followed, signal);
  const redraw = eachFrame(draw);

  function hear(message) {
    if (message.type === "error") {
      link.stop();
      if (!board) root.replaceChildren(problem("There is nothing to show", message.message));
    } else if (message.type === "board") board = message;
    else if (message.type === "watching") table = new Table(message);
    else table?.hear(message);
    if (["end", "clock"].includes(message.type)) table?.recallResult().then(redraw, () => {});
    if (board) redraw();
  }

  function drawHeading(above, words, tone) {
    heading.show([above, words], () => [
      h("p", { class: "quiet" }, above),
      h("h1", { class: tone }, words),
    ]);
  }

  function draw() {
    const { game, waiting, rules } = board;
    const one = followed();
    if (one) {
      if (!one.hats && !one.void) one.result ??= board.tables[index].last;
      const about = [
        gameName(game),
        roundInWords(one),
        one.score.rounds && scoreInWords(game, one.score),
      ];
      drawHeading(about.filter(Boolean).join(" · "), ...headline(one));
      stage.show([one.id, one.names, one.hats, one.heard, one.step, one.result, one.void], () =>
        tableScene(one),
      );
    } else if (board.tables.length) {
      drawHeading(
        gameName(game),
        board.closed ? "Final scores" : board.paused ? "Paused" : "Scoreboard",
      );
      stage.show(board.tables, () => [h("h2", { class: "unseen" }, "Tables"), scoreboard(board)]);
    } else if (board.closed) {
      drawHeading(gameName(game), "This room closed before anyone played");
      stage.show(null, () => []);
    } else {
      drawHeading(gameName(game), `${counted(waiting.length, "player")} so far`);
      stage.show(waiting, () =>
        h(
          "ul",
          { class: "arrivals" },
          waiting.map((name) => h("li", {}, h("bdi", {}, name))),
        ),
      );
    }
    clock.update();
    const open = !board.locked && !board.closed;
    root.classList.toggle("packed", !one && board.tables.length > 8);
    root.classList.toggle("gathering", !board.tables.length);
    side.show([open, game.story, one?.rules ?? rules], () => [
      open && invite(code, setup.join_url),
      h(
        "section",
        { class: "card" },
        h("h2", {}, "The rules"),
        rulesList(game, one?.rules ?? rules),
      ),
    ]);
  }

  const status = h("div", { class: "spread status" }, heading, clock);
  root.append(
    h("div", { class: "two-sided" }, h("section", { class: "stage" }, status, stage), side),
  );
}
