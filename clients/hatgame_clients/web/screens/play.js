// A player's screen, from the waiting room to the reveal. Practice adds a coach to it.

import { button, eachFrame, h, problem, title } from "../lib/dom.js";
import { Seat } from "../lib/seat.js";
import { recall } from "../lib/store.js";
import { hasClosed, joinForm, watch } from "../parts/joining.js";
import { seatView } from "../parts/seat.js";

export function show(context, typed) {
  const code = typed.toUpperCase();
  title(code);
  if (recall(`seat ${code}`)) return play(context, code);
  const heading = h("h1", {}, "Join ", h("span", { class: "code" }, code));
  const enter = () => play(context, code);
  context.root.append(joinForm({ class: "card narrow stack" }, () => code, enter, heading));
  context.root.querySelector("input").focus();
  hasClosed(code).then((closed) => closed && !context.signal.aborted && watch(code));
}

function play({ root, signal }, code) {
  const redraw = eachFrame(draw);
  const seat = new Seat(code, signal, () => {
    title(seat.asked ? "Your turn" : code); // a tab in the background is given no frames
    redraw();
  });
  const view = seatView(seat, signal);

  function draw() {
    const { out, practising } = seat;
    if (signal.aborted) return;
    if (!out) {
      if (!root.contains(view.element)) root.replaceChildren(view.element);
      view.draw();
    } else if (out.code === "replaced") {
      const back = button("Play here instead", () => seat.resume(), { class: "primary" });
      root.replaceChildren(problem("Your seat is open elsewhere", "another tab has it", back));
    } else if (practising) location.replace(`#practise/${practising}?ended`);
    else if (out.code === "left") location.hash = "";
    else {
      const again = button("Join again", () => location.reload());
      root.replaceChildren(problem("You are out of this room", out.message, again));
    }
  }
}
