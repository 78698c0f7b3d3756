// What the host should not miss: someone back on another device, or someone with no seat.

/** @import { Board } from "messages" */
import { button, h, listing, slot } from "../lib/dom.js";

/** `attempt(order)` sends one, and `reseat()` opens the seating form. */
export function attention(attempt, reseat) {
  const element = slot("div", { class: "stack", role: "status" });
  const notice = (words, ...buttons) =>
    h("div", { class: "notice row" }, h("p", {}, words), buttons);
  const give = (guest, other) => () =>
    attempt({ type: "give_seat", guest: guest.id, instead_of: other });
  const small = (label, action, key) => button(label, action, { class: "small", "data-key": key });

  /** @param {Board} board */
  function show({ guests, tables, closed }) {
    const claims = guests.filter(({ claims }) => claims !== null);
    const late = tables.length
      ? guests.filter((each) => each.table === null && each.claims === null)
      : [];
    const kept = (bot) =>
      guests.some((each) => each.handed_over && each.table === bot.table && each.seat === bot.seat);
    const bot = guests.find((each) => each.bot && !kept(each));
    element.show(!closed && [claims, late, bot], () => [
      claims.map((guest) =>
        notice(
          `Someone on another device says that they are ${guest.name}.`,
          small("Give the seat back", give(guest, guest.claims), `give${guest.id}`),
          small("Turn away", () => attempt({ type: "remove", guest: guest.id }), `no${guest.id}`),
        ),
      ),
      late.length > 0 &&
        notice(
          `${listing(late.map(({ name }) => name))} ${late.length > 1 ? "have" : "has"} no seat.`,
          bot && small(`Give ${late[0].name} a bot’s seat`, give(late[0], bot.id), "late"),
          small("Seat everyone again", reseat, "again"),
        ),
    ]);
  }
  return { element, show };
}
