// The host's controls. They show no hat before its reveal, so they too may go on the wall.

import {
  button,
  eachFrame,
  field,
  form,
  h,
  number,
  problem,
  select,
  sentence,
  slot,
  tick,
  title,
} from "../lib/dom.js";
import { download, json } from "../lib/http.js";
import { Link } from "../lib/link.js";
import { recall, remember } from "../lib/store.js";
import { gameName } from "../lib/wording.js";
import { chooseDeal } from "../parts/dealing.js";
import { clockSelect, gamePicker } from "../parts/games.js";
import { invite } from "../parts/invite.js";
import { people } from "../parts/people.js";
import { scoreboard } from "../parts/scoreboard.js";

export async function show({ root, signal, query }, typed) {
  const code = typed.toUpperCase();
  title(`Room ${code}`);
  if (query.has("token")) remember(`host ${code}`, query.get("token"));
  const token = recall(`host ${code}`);
  if (!token) {
    const rounds = `for its rounds, run: hatgame export --table ${code} --format seats`;
    throw new Error(`only the browser that opened this room can run it; ${rounds}`);
  }
  const setup = await json("page/setup");
  if (signal.aborted) return;

  let board;
  const link = new Link({ type: "host", code, host_token: token }, hear, signal);
  const error = h("p", { class: "error", role: "alert" });
  const [heading, controls, tables] = [slot(), slot("div", { class: "row" }), slot()];
  const list = people(order);
  const seating = seatingForm(setup, list, order, token);
  const side = h("div", { class: "stack" }, invite(code, setup.join_url), list.element);
  const redraw = eachFrame(draw);

  function order(type, fields) {
    error.textContent = link.send({ type, ...fields })
      ? ""
      : "Not connected. Try again in a moment.";
  }

  function hear(message) {
    if (message.type === "board") {
      board = message;
      redraw();
    } else if (message.type === "error" && ["no_table", "wrong_token"].includes(message.code)) {
      link.stop();
      remember(`host ${code}`, null);
      root.replaceChildren(problem("This room is gone", message.message));
    } else if (message.type === "error") {
      error.textContent = sentence(message.message);
      error.scrollIntoView({ block: "nearest" });
    }
  }

  async function downloadRounds() {
    try {
      await download(`page/rooms/${code}.csv`, `hatgame-${code}.csv`, token);
    } catch (refusal) {
      error.textContent = sentence(refusal.message);
    }
  }

  function drawControls() {
    const { paused, locked, spoilers, closed } = board;
    const any = (state) => board.tables.some((table) => table.state === state);
    const [seated, ready, filling] = [board.tables.length > 0, any("ready"), any("filling")];
    const flip = (name, label) =>
      button(label, () => order("adjust", { [name]: !board[name] }), { "data-key": name });
    const close = () => confirm("Close the room for everyone?") && order("close");
    controls.show([paused, locked, spoilers, closed, seated, ready, filling], () => [
      !closed && [
        seated &&
          button("Deal", () => order("deal"), {
            class: "primary",
            "aria-disabled": String(!ready || paused),
          }),
        filling && button("Fill free seats with bots", () => order("fill", seating.strategy())),
        seated && flip("paused", paused ? "Resume" : "Pause"),
        flip("locked", locked ? "Unlock the room" : "Lock the room"),
        flip("spoilers", spoilers ? "Hide spoilers" : "Show spoilers"),
        h("a", { class: "button", href: `#projector/${code}`, target: "_blank" }, "Projector"),
      ],
      seated && button("Download CSV", downloadRounds),
      !closed && button("Close the room", close),
    ]);
  }

  function tableActions(table, index) {
    const game = { ...board.game, colour_names: table.colour_names };
    const deal = (hats) => order("deal", { table: index, hats });
    const choose = () => chooseDeal(root, game, table.names, deal);
    const label = game.unknowns ? "Choose the deal" : "Choose hats";
    return h(
      "div",
      { class: "row" },
      table.state === "ready" &&
        button(label, choose, { class: "small", "data-key": `hats${index}` }),
      h("a", { href: `#projector/${code}/${index}`, target: "_blank" }, "Watch"),
      table.score.rounds > 0 &&
        h("a", { href: `#history/${table.table}`, target: "_blank" }, "Replay"),
    );
  }

  function draw() {
    const notes = [board.closed && "closed", board.paused && "paused", board.locked && "locked"];
    const words = [gameName(board.game), ...notes].filter(Boolean).join(" · ");
    heading.show(words, () => h("h1", {}, "Hosting ", h("bdi", {}, words)));
    drawControls();
    tables.show(board.tables.length > 0 && board.tables, () => [
      h("h2", { class: "unseen" }, "Tables"),
      scoreboard(board, tableActions),
    ]);
    side.hidden = board.closed;
    seating.show(board);
    list.show(board);
  }

  root.append(
    h(
      "div",
      { class: "two-sided" },
      h("div", { class: "stack" }, heading, controls, error, tables, seating.element),
      side,
    ),
  );
}

function seatingForm(setup, list, order, token) {
  const size = number("", 2, 1000);
  const fill = tick("Fill spare seats with bots, rather than make tables smaller");
  const bots = select([["", "The best plan"], ...setup.strategies.map((name) => [name, name])]);
  const picker = gamePicker(setup.games, () => token);
  const another = h("details", {}, h("summary", {}, "Play another game"), picker);
  const time = slot();
  const send = h("button", {});
  const strategy = () => ({ strategy: bots.value || null });
  let board;

  async function arrange() {
    const played = board.tables.some((table) => table.score.rounds || table.state === "playing");
    if (played && !confirm("Start new tables? Finished rounds stay in the CSV.")) return;
    order("arrange", {
      game: another.open ? await picker.read() : null,
      size: Number(size.value) || null,
      seconds: Number(time.querySelector("select").value),
      fill: fill.box.checked,
      order: list.takeOrder(fill.box.checked),
      ...strategy(),
    });
    another.open = false;
  }

  const element = form(
    { class: "card stack" },
    arrange,
    h("h2", {}, "Seating"),
    h("div", { class: "columns" }, field("Seats at a table", size), time, field("Bots play", bots)),
    fill,
    another,
    send,
  );
  function show(latest) {
    board = latest;
    element.hidden = board.closed;
    size.placeholder = `${board.game.players}, as in the game`;
    time.show(board.seconds, () => field("Time for each turn", clockSelect(board.seconds)));
    send.textContent = board.tables.length ? "Seat everyone again" : "Seat everyone";
    send.className = board.waiting.length || !board.tables.length ? "primary" : "";
  }
  return { element, show, strategy };
}
