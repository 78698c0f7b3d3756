// The night before: the table's chat. The server closes it while the hats are on.

import { form, h } from "../lib/dom.js";

export function chat(say) {
  const lines = h("div", { class: "lines", role: "log", "aria-label": "Chat", tabindex: 0 });
  const input = h("input", { maxlength: 500, autocomplete: "off", "aria-label": "Message" });
  const send = h("button", {}, "Send");
  function submit() {
    if (input.value.trim() && say(input.value.trim())) input.value = "";
  }
  const element = h(
    "section",
    { class: "card stack chat" },
    h("h2", {}, "Table talk"),
    lines,
    form({ class: "inline" }, submit, input, send),
  );
  let shown = [];
  element.show = ({ chat: said, hats }) => {
    input.disabled = send.disabled = Boolean(hats);
    input.placeholder = hats ? "Hats on: no talking" : "Agree on a plan…";
    if (said === shown) return;
    // Only new lines are added, or a screen reader would read them all again.
    const from = said.indexOf(shown.at(-1)) + 1;
    if (!from) lines.replaceChildren();
    for (const { seat, name, text } of said.slice(from)) {
      lines.append(h("p", {}, h("b", {}, `${seat} `, h("bdi", {}, name)), " ", h("bdi", {}, text)));
    }
    shown = said;
    lines.scrollTop = lines.scrollHeight;
  };
  return element;
}
