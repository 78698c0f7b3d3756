// What the coach has to say.

/** @import { Lesson, Review } from "messages" */
import { button, capital, counted, h } from "../lib/dom.js";
import { bell } from "../lib/narration.js";
import { nextStep, progressIn, progressInWords } from "../lib/practice.js";
import { chip } from "./hat.js";
import { planCard } from "./story.js";

/** @param {Review} review */
export function grade({ verdict, followed, hints }) {
  return followed && hints ? `${verdict}, with ${counted(hints, "hint")}` : verdict;
}

/**
 * The reasons are open at once after a slip.
 * @param {Review} review
 */
export function reviewCard(game, review, puzzle) {
  const turn = review.turns.find(({ followed }) => !followed) ?? review.turns.at(-1);
  const own = turn.timed_out ? [] : ["You: ", chip(game, turn), " "];
  const when = game.askings > 1 && `${capital(bell(turn.asking))}. `;
  const step = nextStep(puzzle);
  return h(
    "section",
    { class: ["coach", review.followed ? "won" : "lost"], tabindex: 0 },
    h("h2", {}, `${review.followed ? "✓" : "✗"} ${grade(review)}`),
    h(
      "details",
      { open: !review.followed },
      h("summary", {}, when, own, "The plan: ", chip(game, { call: turn.planned })),
      steps(turn.steps),
    ),
    h(
      "small",
      {},
      progressInWords(progressIn(puzzle)),
      step.settings && [" ", h("a", { href: `#practise/${puzzle}` }, step.words)],
    ),
  );
}

/**
 * `choose(strategy)`, if it is given, changes to another of the plans that are as good.
 * @param {Lesson} lesson
 */
export function lessonCard({ strategy, note, equals }, choose = null) {
  const others = choose ? equals.filter(([name]) => name !== strategy) : [];
  const offer = ([name, plan]) => button(plan, () => choose(name), { class: "option" });
  return planCard(
    "The team’s plan",
    equals.filter(([name]) => name === strategy).map(([, plan]) => plan),
    h("p", { class: "quiet" }, note),
    others.length > 0 &&
      h("details", {}, h("summary", {}, "I know it another way"), others.map(offer)),
  );
}

export function steps(lines) {
  return h(
    "ol",
    { class: "steps" },
    lines.map((line) => h("li", {}, line)),
  );
}
