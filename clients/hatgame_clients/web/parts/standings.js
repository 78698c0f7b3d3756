// A contest's board: the ranks, and a plot of the leaders' scores over time.

import { percent, plusOrMinus, when } from "../lib/contest.js";
import { h, svg } from "../lib/dom.js";

const MOST_MARKS = 4;
const LABEL_GAP = 8; // hundredths of the plot's height

/** Each row's bar shows its score, with the 95% interval in a darker shade. */
export function standings(rows, { me = null, watch = true, from = 0, count = rows.length } = {}) {
  if (!rows.length) return h("p", { class: "quiet" }, "Nothing has been scored yet.");
  const shared = (row, index) =>
    [rows[index - 1], rows[index + 1]].some((r) => r?.rank === row.rank);
  const line = (row, index) => {
    const [low, high] = row.interval ?? [row.score, row.score];
    const sample = watch && row.samples[0];
    const link = { href: `#history/${sample?.table}`, "aria-label": `Watch ${row.entry}` };
    return h(
      "tr",
      { class: [row.reference && "reference", row.entry === me && "own"] },
      h("td", { class: "rank" }, shared(row, index) && "=", row.rank),
      h(
        "th",
        { scope: "row" },
        h("bdi", {}, row.entry),
        row.reference && h("small", {}, " reference bot"),
        row.flagged && h("small", { class: "error" }, " beats a proved bound"),
        h("div", { class: "gauge", "--low": percent(low), "--high": percent(high) }),
      ),
      h(
        "td",
        { class: "amount" },
        h("b", {}, percent(row.score)),
        h("small", {}, plusOrMinus(row)),
      ),
      watch && h("td", { class: "amount" }, sample && h("a", link, "Watch")),
    );
  };
  const headings = ["Rank", "Entry", "Score", watch && h("span", { class: "unseen" }, "Replay")];
  return table("standings", headings, rows.map(line).slice(from, from + count));
}

export function table(name, headings, rows) {
  const heading = (words) => words && h("th", { scope: "col" }, words);
  const head = h("thead", {}, h("tr", {}, headings.map(heading)));
  return h("table", { class: ["sheet", name] }, head, h("tbody", {}, rows));
}

/** Lines are drawn in a unit square that stretches, and words beside it, so both fit any screen. */
export function plot({ progress, standings: rows }) {
  const moments = progress.flatMap(({ scores }) => scores.map(([at]) => Date.parse(at)));
  if (!moments.length) return null;
  const marks = rows.filter((row) => row.reference).slice(0, MOST_MARKS);
  const level = (row) => row.provisional ?? row.score;
  const scores = [
    ...progress.flatMap((each) => each.scores.map(([, s]) => s)),
    ...marks.map(level),
  ];
  const [first, last] = [Math.min(...moments), Math.max(...moments)];
  const top = Math.max(0.1, Math.ceil(10 * Math.max(...scores)) / 10);
  const x = (at) => (92 * (Date.parse(at) - first)) / (last - first || 1);
  const y = (score) => 100 - (100 * score) / top;

  const steps = ({ scores: [[at, score], ...later] }, index) => {
    const path = later.map(([next, value]) => `H${x(next)}V${y(value)}`).join("");
    return svg("path", { class: `series-${index}`, d: `M${x(at)} ${y(score)}${path}H100` });
  };
  const mark = (row) => svg("path", { class: "level", d: `M0 ${y(level(row))}H100` });
  const label = (row) => h("bdi", { class: "mark-name", "--at": `${y(level(row))}%` }, row.entry);
  const square = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return h(
    "figure",
    { class: "plot" },
    h("figcaption", {}, "The leaders’ provisional scores over time"),
    h(
      "div",
      { class: "scale" },
      [top, top / 2, 0].map((value) => h("span", {}, percent(value, 0))),
    ),
    h(
      "div",
      { class: "area" },
      svg("svg", square, marks.map(mark), progress.map(steps)),
      marks
        .filter((row, at) => !at || y(level(row)) - y(level(marks[at - 1])) > LABEL_GAP)
        .map(label),
    ),
    h("div", { class: "times spread" }, h("span", {}, when(first)), h("span", {}, when(last))),
    h(
      "ul",
      { class: "key" },
      progress.map(({ entry }, index) =>
        h("li", { class: `series-${index}` }, h("bdi", {}, entry)),
      ),
    ),
  );
}
