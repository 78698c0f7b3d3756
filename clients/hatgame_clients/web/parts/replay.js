// A table's finished rounds, each of which can be stepped through as any seat had it.

import { button, field, h, select, sentence, slot } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { askingInWords, callsInWords, nameOf, revealInWords, verdict } from "../lib/narration.js";
import { worded } from "../lib/wording.js";
import { heading } from "./heading.js";
import { resultScene, scene, toldCard } from "./scene.js";

const PAGE = 50;

/** Return the `element`, with the table as the log has it and its `game`. */
export async function replay(id, firstSeat = 0) {
  const table = await json(`tables/${id}`);
  const game = worded(table.rules, table.scene);
  if (!table.rounds) throw new Error("this table has no finished round yet");

  const everyone = table.names.map((_, seat) => [seat, nameOf(table, seat)]);
  const seats = select(everyone, firstSeat);
  const [top, stage] = [heading(), slot("div", { class: "stage" })];
  const rounds = slot("div", { class: "rounds" });
  const range = { type: "range", min: 0, value: 0, "aria-label": "Step", oninput: draw };
  const [slider, error] = [h("input", range), h("p", { class: "error", role: "alert" })];
  let round, page, wanted;
  let latest = 0;

  async function load(number) {
    const [mine, seat] = [++latest, Number(seats.value)];
    wanted = number;
    const from = number - ((number - 1) % PAGE);
    try {
      const [one, { rounds: list }] = await Promise.all([
        json(`tables/${id}/rounds/${number}?seat=${seat}`),
        json(`tables/${id}/rounds?from=${from}&limit=${PAGE}`),
      ]);
      if (mine !== latest) return;
      slider.max = one.as_seen.steps.length + 1;
      if (number !== round?.round) slider.value = "0";
      [round, page, error.textContent] = [{ ...one, seat }, list, ""];
      draw();
    } catch (refusal) {
      error.textContent = sentence(refusal.message);
    }
  }

  function step(by) {
    slider.valueAsNumber += by;
    draw();
  }

  function draw() {
    if (!round) return;
    const [me, at, { hats, told, steps }] = [round.seat, slider.valueAsNumber, round.as_seen];
    const onlooker = { game, names: round.names };
    const cast = { ...onlooker, sees: table.scene.sees, seat: me, mine: nameOf(round, me) };
    const inStep = ({ asking, calls }) => calls.map(([seat, call]) => ({ seat, call, asking }));
    const [calls, revealed] = [steps.slice(0, at).flatMap(inStep), at > steps.length];
    const speaking = game.order === "together" ? [] : steps[at]?.seats;
    stage.show([round.round, me, at], () => [
      revealed ? resultScene(cast, round) : scene(cast, { hats, calls, speaking }),
      game.told && toldCard(game, me, told, cast.mine),
    ]);
    const news = `Round ${round.round}, as ${cast.mine} knew it.`;
    if (revealed) {
      const tone = round.won ? "won" : "lost";
      top.show({ headline: verdict(onlooker, round), tone, news: revealInWords(onlooker, round) });
    } else if (!at) {
      top.show({ headline: game.colours ? "The hats go on" : "The round begins", news });
    } else {
      const whole = game.askings > 1 && game.order === "together";
      const words = whole
        ? askingInWords(onlooker, calls, steps[at - 1].asking)
        : callsInWords(onlooker, inStep(steps[at - 1]));
      top.show({ headline: words.replace(/\.$/, "") || `${cast.mine} hears nothing`, news });
    }
    if (rounds.show([round.round, page.length], roundButtons)) {
      rounds
        .querySelector("[aria-current=true]")
        .scrollIntoView({ block: "nearest", inline: "center" });
    }
  }

  function roundButtons() {
    const [first, last] = [page[0].round, page.at(-1).round];
    const each = ({ round: number, won }) =>
      button(`${number} ${won ? "✓" : "✗"}`, () => load(number), {
        class: ["small", won ? "won" : "lost"],
        "aria-label": `Round ${number}, ${won ? "won" : "lost"}`,
        "aria-current": String(number === round.round),
      });
    return [
      first > 1 && button("Earlier", () => load(first - 1), { class: "small" }),
      page.map(each),
      last < table.rounds && button("Later", () => load(last + 1), { class: "small" }),
    ];
  }

  seats.addEventListener("change", () => load(wanted));
  top.setAttribute("aria-live", "polite");
  const [back, next] = [
    button("Back", () => step(-1)),
    button("Next", () => step(1), { class: "primary" }),
  ];
  const element = h(
    "div",
    { class: "replay" },
    [top, stage, error, h("div", { class: "inline" }, back, slider, next)],
    h("div", { class: "inline" }, field("Through the eyes of", seats), rounds),
  );
  await load(table.rounds);
  return { element, table, game };
}
