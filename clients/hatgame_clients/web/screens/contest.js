// A contest's page: the task, an entrant's own submissions, and the board.

import { calendarInWords, keepFresh } from "../lib/contest.js";
import { button, counted, field, form, h, sentence, slot, title } from "../lib/dom.js";
import { json } from "../lib/http.js";
import { recall, remember } from "../lib/store.js";
import { plot, standings } from "../parts/standings.js";
import { list as bullets } from "../parts/story.js";
import { submissionList } from "../parts/submissions.js";

export async function show({ root, signal }) {
  const contest = await json("contest");
  title(contest.name);
  const [calendar, desk] = [slot("p"), slot("section", { class: "card stack" })];
  const [ranks, chart, ending] = [slot(), slot(), slot("div", { class: "stack" })];
  const [allowance, finalNotes] = [slot("p", { class: "quiet" }), slot()];
  let [token, refusal] = [recall("contest token"), ""];
  let list, upload;

  async function myHistory() {
    try {
      return token && (await json("contest/history", { secret: token }));
    } catch (error) {
      if (error.status !== 401) throw error;
      refusal = "That token does not work. Ask the organiser for a new one.";
      return useToken(null);
    }
  }

  function useToken(value) {
    token = value;
    remember("contest token", value);
    return null;
  }

  async function refresh() {
    const [board, mine] = await Promise.all([json("contest/standings"), myHistory()]);
    const words = calendarInWords(board);
    calendar.show(words, () => words);
    ranks.show([board.standings, mine?.entry], () => [
      h("h2", {}, board.final ? "Final standings" : "Provisional standings"),
      standings(board.standings, { me: mine?.entry }),
    ]);
    chart.show([board.progress, board.standings], () => plot(board));
    ending.show(board.secret, () => [
      h("p", {}, "The deal secret: ", h("code", {}, board.secret)),
      h("a", { href: "contest/final-games.zip" }, "Download the final’s games"),
    ]);
    desk.show([mine?.entry, token, refusal], () => (mine ? myDesk(mine) : signIn()));
    if (!mine) return;
    const open = board.phase === "open" && !mine.withdrawn;
    const left = `You can send ${counted(mine.left_this_hour, "more submission")} this hour.`;
    const status = mine.withdrawn ? "The organiser has withdrawn this entry." : open && left;
    upload.hidden = !open;
    allowance.show(status, () => status);
    finalNotes.show(mine.final_notes, () =>
      h("pre", { class: "notes", tabindex: 0 }, mine.final_notes),
    );
    list.show(mine, open);
  }

  function signIn() {
    const typed = h("input", { type: "password", autocomplete: "off", required: true });
    const enter = () => {
      useToken(typed.value.trim().split("/").at(-1));
      return soon();
    };
    return form(
      { class: "stack" },
      enter,
      h("h2", {}, "Are you entering?"),
      field("Your token", typed, "Or open the link that the organiser gave you."),
      h("button", { class: "primary" }, "Enter"),
      refusal && h("p", { class: "error", role: "alert" }, refusal),
    );
  }

  function myDesk({ entry }) {
    const picker = h("input", { type: "file", required: true });
    async function submit() {
      const [file] = picker.files;
      const route = `contest/submissions?file=${encodeURIComponent(file.name)}`;
      await json(route, { secret: token, body: file });
      picker.value = "";
      await soon();
    }
    async function choose(submission) {
      await json("contest/choose", { secret: token, body: JSON.stringify({ submission }) });
      await soon();
    }
    function leave() {
      refusal = useToken(null);
      soon();
    }
    list = submissionList(token, choose);
    upload = form(
      { class: "stack" },
      submit,
      field("Your bot", picker, "One file, or a zip of its folder."),
      h("button", { class: "primary" }, "Submit"),
    );
    const heading = h("h2", {}, h("bdi", {}, entry));
    const top = h(
      "div",
      { class: "spread" },
      heading,
      button("Sign out", leave, { class: "small" }),
    );
    return [top, upload, allowance, finalNotes, list];
  }

  const board = h(
    "section",
    { class: "card stack" },
    ranks,
    h(
      "small",
      {},
      "± is a 95% interval. Entries share a rank, marked =, when the gap may be luck.",
    ),
    chart,
    ending,
    h("a", { href: "#board" }, "Show the board on a projector"),
  );
  const sides = [h("div", { class: "stack" }, task(contest), desk), board];
  const soon = await keepFresh(refresh, signal);
  root.append(h("h1", {}, contest.name), calendar, h("div", { class: "halves" }, sides));
}

function task(contest) {
  const { limits } = contest;
  const fold = (heading, ...body) => h("details", {}, h("summary", {}, heading), body);
  const sample = ({ game, size, rules }) => fold(`${game}: ${size}`, bullets(rules));
  const scoring = [
    `Each submission plays ${counted(contest.games, "hidden game")}. The board shows your latest that was scored.`,
    contest.formula,
    `At the close, one submission of yours plays the final, of ${counted(contest.final_games, "game")}. Only the final decides the ranks.`,
    "Your bot’s errors are shown for sample games, and not for hidden ones.",
    contest.practice && "This is a rehearsal: its games come from a seed that anyone could guess.",
    `The SHA-256 of the deal secret, which is revealed at the end, is ${contest.secret_hash}.`,
  ];
  const bounds = [
    `A huddle may take ${limits.huddle_seconds} s. A seat has ${limits.seconds} s for each message, of up to ${limits.batch} rounds, and the whole team ${limits.game_seconds} s for a game.`,
    `A seat has ${limits.memory} MiB of memory, and no network.`,
    !limits.solver &&
      "A bot cannot import hatgame’s solver, its built-in strategies or a SAT solver.",
    `You may send ${counted(contest.submissions_per_hour, "submission")} in any hour.`,
    sentence(contest.upload_limit),
  ];
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, "The task"),
    contest.task.split("\n\n").map((paragraph) => h("p", {}, paragraph)),
    h("a", { class: "button", href: "contest/kit.zip" }, "Download starter bots and sample games"),
    h(
      "div",
      {},
      fold("How it is scored", bullets(scoring.filter(Boolean))),
      fold("The limits", bullets(bounds.filter(Boolean))),
      contest.samples.length > 0 && fold("The sample games", contest.samples.map(sample)),
    ),
  );
}
