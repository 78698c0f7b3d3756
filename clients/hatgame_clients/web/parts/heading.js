// The one sentence at the top of a screen, the news under it, and the clock.

import { announce, h, slot } from "../lib/dom.js";

const LONGEST_SHOWN = 3600;
const clocks = new WeakMap();

export function isTimed(seconds) {
  return seconds <= LONGEST_SHOWN;
}

/** A countdown that keeps itself up to date. Give `show` the `seconds` left `at` some moment. */
export function countdown() {
  const element = h("span", { class: "clock", role: "timer", hidden: true });
  function show(clock, { paused = false, mine = false } = {}) {
    element.hidden = !(clock && isTimed(clock.seconds));
    clocks.set(element, { ...clock, paused, mine });
    tick(element);
  }
  return Object.assign(element, { show });
}

function tick(element) {
  if (element.hidden) return;
  const { seconds, at, paused, mine } = clocks.get(element);
  const left = Math.ceil(Math.max(0, seconds - (paused ? 0 : (performance.now() - at) / 1000)));
  const text = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  element.classList.toggle("urgent", mine && left <= 5);
  if (text === element.textContent) return;
  element.textContent = text;
  if (mine && left === 10) announce("Ten seconds left.");
}

setInterval(() => document.querySelectorAll(".clock").forEach(tick), 200);

/** `show` takes what `narrate` gives, and says whether that is new. */
export function heading() {
  const [words, clock] = [slot("div"), countdown()];
  const element = h("div", { class: "heading" }, words, clock);
  function show({ headline, tone = "", news = "" }) {
    element.className = `heading ${tone}`;
    return words.show([headline, news], () => [h("h1", {}, headline), h("p", {}, news)]);
  }
  return Object.assign(element, { show, clock });
}
