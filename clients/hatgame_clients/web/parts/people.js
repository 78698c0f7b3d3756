// The host's list of who has come, in the order in which they will next be seated.

import { button, h, slot } from "../lib/dom.js";

export function people(attempt) {
  const element = slot("section", { class: "card stack people" });
  let [guests, seating] = [[], null];
  let moved = null; // ids in the host's order, until everyone is seated again

  function listed() {
    const standingIn = (bot) =>
      guests.some((g) => g.handed_over && g.table === bot.table && g.seat === bot.seat);
    const own = guests.filter(
      (guest) => !(guest.bot && standingIn(guest)) && guest.claims === null,
    );
    const rank = ({ id }) => (moved?.includes(id) ? moved.indexOf(id) : Infinity);
    return own.sort((a, b) => rank(a) - rank(b) || 0);
  }

  function reorder(change) {
    moved = listed().map((guest) => guest.id);
    change(moved);
    draw();
  }

  function swap(ids, a, b) {
    [ids[a], ids[b]] = [ids[b], ids[a]];
  }

  function shuffle(ids) {
    for (let i = ids.length - 1; i > 0; i--) swap(ids, i, Math.floor(Math.random() * (i + 1)));
  }

  function row(guest, index, all) {
    const act = (sign, label, action) =>
      button(sign, action, {
        class: "small",
        "aria-label": `${label} ${guest.name}`,
        title: label,
        "data-key": `${sign}${guest.id}`,
      });
    const move = (by) => () => all[index + by] && reorder((ids) => swap(ids, index, index + by));
    const remove = () =>
      confirm(`Remove ${guest.name}?`) && attempt({ type: "remove", guest: guest.id });
    const handOver = () => attempt({ type: "hand_over", guest: guest.id });
    const seated = guest.table !== null;
    const notes = [
      seated ? `table ${guest.table + 1}, seat ${guest.seat}` : "no seat yet",
      guest.bot && "bot",
      guest.handed_over && "a bot is standing in",
    ];
    return h(
      "li",
      {},
      h(
        "span",
        { class: "person" },
        h("bdi", {}, guest.name),
        h("small", {}, notes.filter(Boolean).join(" · "), !guest.present && h("b", {}, " · away")),
      ),
      seated && !guest.bot && !guest.handed_over && act("Bot", "Bot to stand in for", handOver),
      act("↑", "Move up", move(-1)),
      act("↓", "Move down", move(1)),
      !guest.bot && act("✕", "Remove", remove),
    );
  }

  function draw() {
    const all = listed();
    element.show([all, moved], () => [
      h(
        "div",
        { class: "spread" },
        h("h2", {}, `Players (${all.filter((guest) => !guest.bot).length})`),
        all.length > 1 && button("Shuffle", () => reorder(shuffle), { class: "small" }),
      ),
      moved && h("p", { class: "notice" }, "This order applies when you next seat everyone."),
      all.length ? h("ol", {}, all.map(row)) : h("p", { class: "quiet" }, "Nobody yet."),
    ]);
  }

  return {
    element,
    show(board) {
      if (seating !== board.tables[0]?.table) moved = null;
      [guests, seating] = [board.guests, board.tables[0]?.table];
      draw();
    },
    /** The order for `arrange`. Bots are kept, as gaps, only if they are still wanted. */
    order(withBots) {
      const all = listed();
      // Left out of the order, a newcomer takes a bot's place.
      const placed = all.filter((g) => (g.bot ? withBots : moved || g.table !== null));
      return placed.map((guest) => (guest.bot ? null : guest.id));
    },
  };
}
