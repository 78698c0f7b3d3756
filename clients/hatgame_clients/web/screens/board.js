// A contest's board alone, for a projector. A long one is shown a page at a time.

import { calendarInWords, keepFresh } from "../lib/contest.js";
import { h, slot, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { plot, standings } from "../parts/standings.js";

const ROWS = 10;
const PAGE_MS = 10_000;

export async function show({ root, signal }) {
  const [heading, ranks, chart] = [slot("div"), slot("div", { class: "card" }), slot()];
  const opened = Date.now();
  async function refresh() {
    const board = await json("contest/standings");
    const words = [board.name, calendarInWords(board)];
    const pages = Math.ceil(board.standings.length / ROWS) || 1;
    const from = ROWS * (Math.floor((Date.now() - opened) / PAGE_MS) % pages);
    title(board.name);
    heading.show(words, () => [h("h1", {}, words[0]), h("p", {}, words[1])]);
    ranks.show([board.standings, from], () =>
      standings(board.standings, { watch: false, from, count: ROWS }),
    );
    chart.show([board.progress, board.standings], () => plot(board));
  }
  await keepFresh(refresh, signal);
  root.append(heading, h("div", { class: "halves" }, ranks, chart));
}
