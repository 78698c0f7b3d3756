// One entrant's submissions, newest first. Each opens to show its marks, notes and source.

import { percent, plusOrMinus, when } from "../lib/contest.js";
import { announce, button, h, sentence, slot } from "../lib/dom.js";
import { download, json } from "../lib/http.js";
import { table } from "./standings.js";

/** `choose(number)`, if it is given, picks one for the final. Null stands for the latest. */
export function submissionList(secret, choose = null) {
  const element = h("div", { class: "stack" });
  const items = new Map();

  function show(history, mayChoose = false) {
    const firstSight = !items.size;
    for (const sent of [...history.submissions].reverse()) {
      if (!items.has(sent.submission)) {
        const open = !firstSight || sent === history.submissions[0];
        items.set(sent.submission, item(sent.submission, open));
        element.prepend(items.get(sent.submission));
      }
      const counts = sent.submission === history.counts;
      const pinned = sent.submission === history.chosen;
      const over = Boolean(history.final_notes);
      items.get(sent.submission).show({ ...sent, counts, pinned, mayChoose, over });
    }
  }

  function item(number, open) {
    const [heading, body] = [slot("summary"), slot("div", { class: "stack" })];
    const error = h("p", { class: "error", role: "alert" });
    const details = h(
      "details",
      { class: "submission", open, ontoggle: load },
      heading,
      body,
      error,
    );
    const attempt = (action) => () => {
      error.textContent = "";
      return action().catch((refusal) => {
        error.textContent = sentence(refusal.message);
      });
    };
    const route = `contest/submissions/${number}`;
    const save = attempt(() => download(`${route}/source.zip`, `submission-${number}.zip`, secret));
    let facts;

    function show(news) {
      if (facts?.status === "queued" && news.status !== "queued")
        announce(`Submission ${number}: ${news.status} ${percent(news.score)}`);
      facts = news;
      if (heading.show(facts, () => headline(facts)) || facts.status === "queued") load();
    }

    function load() {
      if (details.open) attempt(draw)();
    }

    async function draw() {
      const asked = facts;
      const told = await json(route, { secret });
      if (asked !== facts && asked.status !== facts.status) return;
      const pick = (label, which) =>
        button(
          label,
          attempt(() => choose(which)),
          { class: "small" },
        );
      const choosing = facts.mayChoose && told.score != null;
      body.show([told, facts], () => [
        told.ahead > 0 && h("p", {}, `It is number ${told.ahead + 1} in the queue.`),
        told.score != null && [
          h("p", {}, `Overall: ${percent(told.score)} ${plusOrMinus(told)}`),
          table("marks", ["Hidden game", "Mark"], told.games.map(mark)),
        ],
        told.notes && h("pre", { class: "notes", tabindex: 0 }, told.notes),
        h(
          "div",
          { class: "row" },
          choosing &&
            (facts.pinned ? pick("Use my latest instead", null) : pick("Use in the final", number)),
          button("Download", save, { class: "small" }),
          told.samples.map(({ game, table: id }) =>
            h("a", { href: `#history/${id}` }, `Watch ${game}`),
          ),
        ),
      ]);
    }
    return Object.assign(details, { show });
  }
  return Object.assign(element, { show });
}

function headline({ submission, file, at, status, stage, score, counts }) {
  const stages = { waiting: "Queued", building: "Building", built: "Built, and playing" };
  const state = { queued: stages[stage], failed: "Failed", scored: `Scored ${percent(score)}` };
  return [
    h("span", { class: `is-${status}` }, state[status]),
    counts && h("span", { class: "badge" }, "Counts for the final"),
    h("small", {}, `No. ${submission} · `, h("bdi", {}, file), ` · ${when(at)}`),
  ];
}

function mark({ game, executioner, mark: share, note }) {
  const name = executioner ? `${game}, against ${executioner}` : game;
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, name, note && h("small", {}, ` ${note}`)),
    h("td", { class: "amount" }, percent(share, 0)),
  );
}
