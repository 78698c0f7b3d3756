// Where a round stands, in words, and its clock.

import { announce, counted, h } from "../lib/dom.js";
import { questionFor } from "../lib/wording.js";

const LONGEST_HEADLINE = 80;

export function verdict({ won, right, wrong }) {
  return `${won ? "Won" : "Lost"}: ${right} right, ${wrong} wrong`;
}

export function scoreInWords(game, { rounds, wins, right }) {
  if (!rounds) return "No rounds yet";
  const points = game.score === "right" ? `, ${right} right` : "";
  return `Won ${wins} of ${counted(rounds, "round")}${points}`;
}

/** Return the headline for a table, and its tone. */
export function headline(table) {
  const { step, result, end, game } = table;
  if (end?.reason === "finished" && result) {
    return [`${verdict(result)}. That was the last round`, result.won ? "won" : "lost"];
  }
  if (end) return ["The table has closed"];
  if (table.paused) return ["Paused by the host"];
  if (table.turn) {
    const question = questionFor(game, table.seat);
    return [question.length > LONGEST_HEADLINE ? "Your turn" : question, "turn"];
  }
  if (step) {
    if (table.seat !== undefined && step.seats.includes(table.seat))
      return ["Waiting for the others"];
    if (step.seats.length === game.players) return ["Everyone is deciding"];
    if (step.seats.length > 1) return [`Seats ${step.seats.join(", ")} are deciding`];
    return [`Seat ${step.seats[0]} is deciding: ${table.names[step.seats[0]]}`];
  }
  if (table.void) return ["That round was void"];
  if (result) return [verdict(result), result.won ? "won" : "lost"];
  if (table.full) return ["The night before: make a plan"];
  return [
    `Waiting for ${counted(table.names.filter((name) => name === null).length, "more player")}`,
  ];
}

export function askingInWords({ step, game }) {
  return step && game.askings > 1 ? `asking ${step.asking} of ${game.askings}` : "";
}

export function roundInWords(table) {
  const round = table.hats ? table.round : table.result?.round;
  return [round && `round ${round}`, askingInWords(table)].filter(Boolean).join(" · ");
}

/** A countdown that keeps itself up to date, for whichever table `current` returns. */
export function countdown(current, signal) {
  const element = h("span", { class: "clock", role: "timer", hidden: true });
  function update() {
    const left = current()?.secondsLeft ?? null;
    element.hidden = left === null;
    const whole = Math.ceil(left);
    const text = `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
    if (left === null || text === element.textContent) return;
    element.textContent = text;
    element.classList.toggle("urgent", whole <= 5);
    if (whole === 10 && current().turn) announce("Ten seconds left.");
  }
  const timer = setInterval(update, 200);
  signal.addEventListener("abort", () => clearInterval(timer));
  return Object.assign(element, { update });
}

export function rulesList({ story = "" }, rules) {
  const paragraphs = story.split("\n\n").filter(Boolean);
  return [
    paragraphs.map((paragraph) => h("p", { class: "story" }, paragraph)),
    h(
      "ul",
      { class: "rules" },
      rules.map((rule) => h("li", {}, rule)),
    ),
  ];
}
