// A table's finished rounds, each of which can be stepped through as any seat had it.

import { button, field, h, select, sentence, slot, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { Link } from "../lib/link.js";
import { recall } from "../lib/store.js";
import { gameName, worded } from "../lib/wording.js";
import { callInWords } from "../parts/hat.js";
import { resultScene, scene, toldCard } from "../parts/scene.js";
import { rulesList, scoreInWords, verdict } from "../parts/status.js";

const PAGE = 50;

export async function show({ root, query, signal }, id) {
  comeBackForTheNextRound(query.get("code"), signal);
  title("Replay");
  const table = await json(`tables/${id}`);
  const game = worded(table.rules, table.scene.wording);
  if (!table.rounds) throw new Error("this table has no finished round yet");

  const seats = select(
    table.names.map((name, seat) => [seat, `${seat} ${name ?? ""}`]),
    Number(query.get("seat")),
  );
  const heading = slot("div", { class: "heading", "aria-live": "polite" });
  const [stage, rounds] = [slot(), slot("div", { class: "rounds" })];
  const slider = h("input", {
    type: "range",
    min: 0,
    value: 0,
    "aria-label": "Step",
    oninput: draw,
  });
  const error = h("p", { class: "error", role: "alert" });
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
      if (number !== round?.round) slider.value = 0;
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
    const base = { game, sees: table.scene.sees, names: round.names, mine: round.names[me] };
    const revealed = at > steps.length;
    const calls = steps
      .slice(0, at)
      .flatMap((each) => each.calls.map(([seat, call]) => ({ seat, call })));
    const speaking = game.order === "together" ? [] : steps[at]?.seats;
    stage.show([round.round, me, at], () => [
      revealed
        ? resultScene({ ...base, seat: me }, round)
        : scene({ ...base, me, hats, calls, speaking }),
      game.told && toldCard(game, me, told, `seat ${me}`),
    ]);
    const words = revealed
      ? verdict(round)
      : at
        ? stepInWords(game, steps[at - 1], me)
        : game.colours
          ? "The hats go on"
          : "The round begins";
    heading.show([round.round, me, words], () => [
      h("p", { class: "quiet" }, `${gameName(game)} · round ${round.round}, as seat ${me} knew it`),
      h("h1", { class: revealed && (round.won ? "won" : "lost") }, words),
    ]);
    rounds.show([round.round, page.length], roundButtons);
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
  const stepper = h(
    "div",
    { class: "inline" },
    button("Back", () => step(-1)),
    slider,
    button("Next", () => step(1), { class: "primary" }),
  );
  root.append(
    h(
      "div",
      { class: "two-sided" },
      h(
        "section",
        { class: "stage" },
        h("div", { class: "status" }, heading),
        stage,
        h("div", { class: "dock" }, error, stepper),
      ),
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, scoreInWords(game, table)),
        field("Through the eyes of seat", seats),
        rounds,
        h("a", { href: `tables/${id}/rounds.csv` }, "Download CSV"),
        history.length > 1 && button("Leave the replay", () => history.back()),
        h("details", {}, h("summary", {}, "The rules"), rulesList(game, table.scene.rules)),
      ),
    ),
  );
  await load(table.rounds);
}

function stepInWords(game, { asking, calls }, me) {
  const when = game.askings > 1 ? `Asking ${asking}: ` : "";
  if (calls.length > 1) return `${when}${calls.length} calls are made`;
  if (!calls.length) return `${when}Seat ${me} hears nothing`;
  const [[seat, call]] = calls;
  return `${when}Seat ${seat} ${callInWords(game, { call })}`;
}

/** A player who is looking at a replay must not miss a deal. */
function comeBackForTheNextRound(code, signal) {
  const token = recall(`seat ${code}`)?.token;
  if (!token) return;
  const link = new Link({ type: "join", code, token, live: true }, hear, signal);
  function hear(message) {
    if (message.type === "error") link.stop();
    else if (message.type === "dealt") location.hash = code;
  }
}
