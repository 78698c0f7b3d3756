// The table's chat. A message stays in its box until the server has said it back.

/** @import { Table } from "../lib/table.js" */
import { h } from "../lib/dom.js";

const PATIENCE_MS = 4000;

export function chat(say) {
  const lines = h("div", { class: "lines", role: "log", "aria-label": "Chat", tabindex: 0 });
  const input = h("input", {
    maxlength: 500,
    autocomplete: "off",
    enterkeyhint: "send",
    placeholder: "Talk to your table…",
    "aria-label": "Message",
  });
  const error = h("p", { class: "error", role: "alert" });
  let [shown, sending, timer, known] = [[], null, 0, ""];

  function onsubmit(event) {
    event.preventDefault();
    if (!input.value.trim() || (input.value.trim() === sending && timer)) return;
    [sending, error.textContent] = [input.value.trim(), ""];
    clearTimeout(timer);
    timer = setTimeout(giveUp, say(sending) ? PATIENCE_MS : 0);
  }

  function giveUp() {
    timer = 0;
    error.textContent = "That message did not arrive. Send it again.";
  }

  function arrived() {
    clearTimeout(timer);
    if (input.value.trim().startsWith(sending))
      input.value = input.value.trim().slice(sending.length);
    [sending, timer, error.textContent] = [null, 0, ""];
  }

  const writing = h("form", { class: "inline", onsubmit }, input, h("button", {}, "Send"));
  const element = h("section", { class: "chat" }, lines, error, writing);

  /** @param {Table} table */
  function show({ chat: said, hats, end, seat: me }, trouble) {
    if (trouble && trouble !== known) {
      clearTimeout(timer); // it was refused, and the player has been told why
      timer = 0;
    }
    known = trouble;
    const opening = element.hidden;
    element.hidden = Boolean(hats || end);
    if (said === shown && !opening) return;
    // Only new lines are added, or a screen reader would read them all again.
    const from = said.indexOf(shown.at(-1)) + 1;
    if (!from) lines.replaceChildren();
    for (const { seat, name, text } of said.slice(from)) {
      lines.append(h("p", {}, h("b", {}, h("bdi", {}, name)), " ", h("bdi", {}, text)));
      if (seat === me && text === sending) arrived();
    }
    shown = said;
    lines.scrollTop = lines.scrollHeight;
  }
  return Object.assign(element, { show });
}
