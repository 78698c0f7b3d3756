// What a contest's screens share: asking the server again and again, and saying figures and times.

import { counted } from "./dom.js";

const POLL_MS = 2000;
/** @type {[string, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** Run `refresh` now and every few seconds. Return a function that runs it at once. */
export async function keepFresh(refresh, signal) {
  const connection = document.getElementById("connection");
  let timer;
  let latest = Promise.resolve();
  async function again() {
    clearTimeout(timer);
    if (signal.aborted) return;
    try {
      if (!document.hidden) await refresh();
      connection.textContent = "";
    } catch {
      connection.textContent = signal.aborted ? "" : "Reconnecting…";
    }
    timer = setTimeout(soon, POLL_MS);
  }
  function soon() {
    latest = latest.then(again); // in order, so that an old answer never covers a new one
    return latest;
  }
  signal.addEventListener("abort", () => connection.replaceChildren());
  await refresh();
  timer = setTimeout(soon, POLL_MS);
  return soon;
}

export function percent(share, places = 2) {
  return share == null ? "" : `${(100 * share).toFixed(places)}%`;
}

export function plusOrMinus({ score, interval }) {
  if (!interval) return "exact";
  return `± ${(100 * Math.max(interval[1] - score, score - interval[0])).toFixed(2)}`;
}

export function when(moment, more = {}) {
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  return new Date(moment).toLocaleString([], { ...parts, ...more });
}

export function calendarInWords({ phase, closes, frozen }) {
  if (phase === "final") return "The final is over.";
  const still = frozen ? ` The board has been frozen since ${when(frozen)}.` : "";
  if (phase === "closed") return `Submissions have closed, and the final is under way.${still}`;
  if (!closes) return `Submissions are open.${still}`;
  const left = (Date.parse(closes) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, each]) => left >= 2 * each) ?? UNITS.at(-1);
  const wait = left < 60 ? "under a minute" : counted(Math.floor(left / size), unit);
  return `Submissions close on ${when(closes, { timeZoneName: "short" })}, in ${wait}.${still}`;
}
