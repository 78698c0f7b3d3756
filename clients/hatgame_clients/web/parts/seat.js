// The table as one player has it.

import { announce, button, h, slot } from "../lib/dom.js";
import { gameName, guessName, hatName, questionFor, telling } from "../lib/wording.js";
import { callButtons, once } from "./calling.js";
import { chat } from "./chat.js";
import { reviewCard, steps } from "./coach.js";
import { callInWords, chip } from "./hat.js";
import { resultScene, tableScene, tally, toldCard } from "./scene.js";
import {
  askingInWords,
  countdown,
  headline,
  roundInWords,
  rulesList,
  scoreInWords,
  verdict,
} from "./status.js";

const TOO_MANY_TO_COUNT = 13;

export function seatView({ state, coached, signal, call, send }) {
  const heading = slot("div", { class: "heading" });
  const clock = countdown(() => state.table, signal);
  const hint = slot();
  const stage = slot();
  const counts = slot("p", { class: "counts" });
  const [told, aim] = [slot(), slot("p", { class: "counts" })];
  const actions = slot("div", { class: "actions" });
  const hints = slot("div", { class: "hints", "aria-live": "polite" });
  const error = slot("p", { class: "error", role: "alert" });
  const [review, last, plans, rules, score] = [slot(), slot(), slot(), slot(), slot()];
  const talk = chat((text) => send({ type: "say", text }));
  const element = h(
    "div",
    { class: "two-sided" },
    h(
      "section",
      { class: "stage" },
      h("div", { class: "spread status" }, heading, h("div", { class: "tools" }, clock, hint)),
      aim,
      stage,
      h("div", { class: "dock" }, told, counts, hints, error, actions),
    ),
    h("div", { class: "stack" }, review, last, plans, !coached && talk, rules, score),
  );

  function draw() {
    const { table } = state;
    const { game, hats, result, turn } = table;
    const [words, tone] = headline(table);
    // In varied practice, each round is the first of a new table.
    const when = coached ? askingInWords(table) : roundInWords(table);
    const about = [
      gameName(game),
      !coached && `table ${table.place + 1}`,
      `seat ${table.seat}`,
      when,
    ].filter(Boolean);
    heading.show([words, about], () => [
      h("p", { class: "quiet" }, about.join(" · ")),
      h("h1", { class: tone }, words),
    ]);
    clock.update();
    const drawn = [table.id, table.names, hats, table.heard, table.own, table.step, result?.round];
    stage.show([drawn, table.void], () => tableScene(table));
    counts.show(hats && game.players >= TOO_MANY_TO_COUNT && knowledge(table), () =>
      knowledge(table),
    );
    told.show(hats && game.told && [table.id, table.told], () =>
      toldCard(game, table.seat, table.told, "you"),
    );
    const question = questionFor(game, table.seat);
    const task =
      turn && `${words === question || table.paused ? "" : question} ${game.wording.aim}`.trim();
    aim.show(task, () => task);
    const advice = turn && state.advice?.id === turn.id && state.advice;
    hints.show(advice, () => steps(advice.steps));
    error.show(state.error, () => state.error);
    drawActions(table, advice);

    review.show(state.review, () => reviewCard(game, state.review));
    last.show(hats && result && !coached && [table.id, result.round], () => lastRound(table));
    plans.show(table.plans.length > 0 && table.plans, () =>
      fold(
        coached ? "Show the plan" : "The bots’ plan",
        !coached,
        table.plans.map((plan) => h("p", {}, plan)),
      ),
    );
    talk.show(table);
    rules.show([table.rules, game.story], () =>
      fold("The rules", true, rulesList(game, table.rules)),
    );
    score.show([table.id, table.score, !hats], () =>
      h(
        "p",
        { class: "card spread" },
        h("b", { class: "score" }, scoreInWords(game, table.score)),
        table.score.rounds > 0 &&
          !hats &&
          h("a", { href: `#history/${table.id}?seat=${table.seat}&code=${table.code}` }, "Replay"),
        coached && h("a", { href: "#", onclick: () => send({ type: "leave" }) }, "Finish"),
      ),
    );
  }

  let announced;
  function drawActions(table, advice) {
    const { game, turn, own, hats } = table;
    const asked = turn && !state.chosen && `${table.id} ${turn.id}`;
    const next = coached && table.full && !hats && !table.end;
    const waiting = !asked && hats && (turn ? state.chosen : own);
    const hintsLeft = coached && asked && advice?.more !== false;
    hint.show(hintsLeft, () => button("Hint", () => send({ type: "hint" }), { class: "small" }));
    const changed = actions.show([asked, next, waiting], () => [
      asked && callButtons(game, table.seat, turn.heard, call),
      waiting && h("p", {}, turn ? "Sending " : "Your call: ", chip(game, waiting.call, waiting)),
      next &&
        button(
          "Next round",
          once(() => send({ type: "ready" })),
          { class: "primary" },
        ),
    ]);
    const typing = document.activeElement.matches("input:enabled");
    if (changed && !typing && !actions.contains(document.activeElement)) {
      actions.querySelector(".search input, .calls, .primary")?.focus({ preventScroll: true });
    }
    if (!asked || asked === announced) return;
    announced = asked;
    const secret = telling(game, table.seat, table.told);
    const words = [
      "Your turn.",
      knowledge(table),
      secret && `You are told, in private, ${secret.subject}: ${secret.value}.`,
      game.question && questionFor(game, table.seat),
    ];
    announce(words.filter(Boolean).join(" "));
    stage.querySelector(".line .me")?.scrollIntoView({ block: "center" });
  }

  return { element, draw };
}

/** Say what a seat sees and has heard: in full if that is short, or else as counts. */
function knowledge({ game, hats, heard }) {
  const seen = game.colours
    ? `You see ${tally(hats, (hat) => hatName(game, hat)) || "no hats"}.`
    : "";
  if (!heard.length) return seen;
  const spoken = ([seat, call]) => `Seat ${seat} ${callInWords(game, { call })}.`;
  if (heard.length < 5) return [seen, ...heard.map(spoken)].join(" ");
  const [first, ...rest] = heard;
  const since =
    tally(
      rest.map(([, call]) => call),
      (guess) => guessName(game, guess),
    ) || "only passes";
  return `${seen} ${spoken(first)} Since then: ${since}.`;
}

function lastRound(table) {
  const { result } = table;
  return fold(`Round ${result.round}. ${verdict(result)}`, true, resultScene(table, result));
}

function fold(summary, open, ...content) {
  return h("details", { class: "card", open }, h("summary", {}, summary), content);
}
