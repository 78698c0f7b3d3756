// How to get in: the code, the link and its QR code.

import { h } from "../lib/dom.js";

export function invite(code, joinUrl) {
  const letters = h("p", { class: "code" }, code);
  if (!joinUrl) {
    const advice = h(
      "p",
      { class: "notice" },
      "Only this computer can reach the server. For phones, stop it and run ",
      h("code", {}, "hatgame serve --lan"),
      ". A room that was opened in a browser will still be here.",
    );
    const here = h("a", { href: `#${code}`, target: "_blank" }, "Join from this computer");
    return h(
      "section",
      { class: "card invite" },
      h("div", { class: "stack" }, letters, advice, here),
    );
  }
  const link = `${joinUrl}#${code}`;
  const address = joinUrl.replace(/^http:\/\/|\/$/g, "");
  return h(
    "section",
    { class: "card invite" },
    h("img", { class: "qr", src: `page/qr/${code}.svg`, alt: `QR code for ${link}` }),
    h(
      "div",
      {},
      h("p", {}, "Scan, or go to ", h("a", { href: link, target: "_blank" }, address), " and type"),
      letters,
    ),
  );
}
