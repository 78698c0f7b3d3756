// What the coach has to say.

import { counted, h } from "../lib/dom.js";
import { chip } from "./hat.js";

export function grade({ followed, hints }) {
  if (!followed) return "You left the plan";
  return hints ? `You followed the plan, with ${counted(hints, "hint")}` : "You followed the plan";
}

export function reviewCard(game, review) {
  const missed = review.turns.findIndex((turn) => !turn.followed);
  const turns = review.turns.map((turn, index) =>
    h(
      "details",
      { open: index === (missed < 0 ? review.turns.length - 1 : missed) },
      h("summary", {}, game.askings > 1 && `Asking ${turn.asking}. `, [
        "You: ",
        chip(game, turn.call, turn),
        " The plan: ",
        chip(game, turn.planned),
      ]),
      steps(turn.steps),
    ),
  );
  const figure = (value, label) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return h(
    "section",
    { class: ["card stack coach", review.followed ? "won" : "lost"] },
    h("h2", {}, `${review.followed ? "✓" : "✗"} ${grade(review)}`),
    turns,
    h(
      "dl",
      { class: "figures" },
      figure(`${review.seconds} s`, `Time (mean ${review.mean_seconds})`),
      figure(review.streak, `Streak (best ${review.best_streak})`),
      figure(`${review.rounds_followed} of ${review.rounds}`, "Followed"),
    ),
  );
}

export function steps(lines) {
  return h(
    "ol",
    { class: "steps" },
    lines.map((line) => h("li", {}, line)),
  );
}
