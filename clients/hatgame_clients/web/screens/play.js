// A player's screen, from the waiting room to the reveal. Practice adds a coach to it.

import {
  announce,
  button,
  eachFrame,
  field,
  form,
  h,
  problem,
  sentence,
  title,
} from "../lib/dom.js";
import { Link } from "../lib/link.js";
import { recall, remember } from "../lib/store.js";
import { Table } from "../lib/table.js";
import { gameName, hatName, unknownsInWords } from "../lib/wording.js";
import { grade } from "../parts/coach.js";
import { hasClosed, nameInput, takeSeat } from "../parts/joining.js";
import { seatView } from "../parts/seat.js";
import { rulesList, verdict } from "../parts/status.js";

const GONE = ["no_table", "wrong_token", "removed"];

export function show(context, typed) {
  const code = typed.toUpperCase();
  title(code);
  if (recall(`seat ${code}`)) return play(context, code);
  const name = nameInput();
  async function join() {
    await takeSeat(code, name.value);
    play(context, code);
  }
  const send = h("button", { class: "primary" }, "Join");
  const heading = h("h1", {}, "Join ", h("span", { class: "code" }, code));
  context.root.append(
    form({ class: "card narrow stack" }, join, heading, field("Your name", name), send),
  );
  name.focus();
  hasClosed(code).then((closed) => {
    if (closed && !context.signal.aborted) location.replace(`#projector/${code}`);
  });
}

function play({ root, signal }, code) {
  const { token, coached } = recall(`seat ${code}`);
  const state = { table: null, advice: null, review: null, chosen: null, error: "" };
  const link = new Link({ type: "join", code, token, live: true }, hear, signal);
  const view = seatView({ state, coached, signal, call, send: (message) => link.send(message) });
  const redraw = eachFrame(() => state.table && view.draw());

  function call(guess) {
    if (!state.table.turn || state.chosen) return;
    state.chosen = { type: "call", id: state.table.turn.id, call: guess };
    link.send(state.chosen);
    redraw();
  }

  function hear(message) {
    if (message.type === "error") return refused(message);
    if (message.type === "waiting") return wait(message);
    if (message.type === "welcome") sit(message);
    state.table?.hear(message);
    switch (message.type) {
      case "dealt":
        state.review = null;
        scrollTo(0, 0);
        break;
      case "turn":
        // The same turn again means that our call was lost on the way.
        if (state.chosen?.id === message.id) link.send(state.chosen);
        else state.chosen = null;
        state.error = "";
        break;
      case "advice":
        state.advice = message;
        break;
      case "review":
        state.review = message;
        announce(`${grade(message)}.`);
        break;
      case "result": {
        const { game, seat } = state.table;
        const hat = game.colours && `Your hat was ${hatName(game, message.hats[seat])}`;
        const words = [verdict(message), hat, unknownsInWords(game, message.unknowns)];
        announce(`${words.filter(Boolean).join(". ")}.`);
        break;
      }
    }
    redraw();
  }

  function sit(welcome) {
    if (welcome.table !== state.table?.id) state.chosen = state.advice = state.review = null;
    const table = new Table(welcome);
    state.table = table;
    if (!root.contains(view.element)) root.replaceChildren(view.element);
    table.recallResult().then(redraw, () => {});
  }

  function wait({ game, rules, handed_over: handedOver }) {
    state.table = null;
    const heading = handedOver ? "A bot is playing your seat" : "You’re in";
    announce(heading);
    root.replaceChildren(
      h(
        "section",
        { class: "card narrow stack" },
        h("h1", {}, heading),
        handedOver
          ? button("Take my seat back", () => link.reopen(), { class: "primary" })
          : h("p", {}, "The host will seat you soon. Keep this page open."),
        h("h2", {}, "The rules of ", h("bdi", {}, gameName(game))),
        rulesList(game, rules),
      ),
    );
  }

  function refused({ code: cause, message }) {
    if (cause === "replaced") {
      const back = button("Play here instead", () => link.reopen(), { class: "primary" });
      return stop(problem("Your seat is open elsewhere", "another tab or window has it", back));
    }
    if (GONE.includes(cause)) {
      remember(`seat ${code}`, null);
      // After the last round, the score is better to look at than a note that the room is gone.
      return state.table?.end ? link.stop() : stop(problem("You are out of this room", message));
    }
    if (cause === "illegal_call") state.chosen = null;
    if (cause !== "already_called") state.error = sentence(message);
    redraw();
  }

  function stop(notice) {
    link.stop();
    state.table = null;
    root.replaceChildren(notice);
  }
}
