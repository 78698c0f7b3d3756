// What is happening at a table, in sentences. The screen and a screen reader get the same ones.
// A `cast` is the game, the `names`, and the `seat` that is to be called "you", if any.

/** @import { Table } from "./table.js" */
import { capital, counted, listing } from "./dom.js";
import { guessName, hatName, questionFor, telling, unknownsInWords } from "./wording.js";

const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const LONGEST_HEADLINE = 60;
const MOST_NAMED = 3;

/** Bots often share a name, and then their seats tell them apart. */
export function nameOf({ names }, seat) {
  const name = names[seat];
  return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${seat}`;
}

function who(cast, seats, noun = "player") {
  if (seats.length > MOST_NAMED) return counted(seats.length, noun);
  const others = seats.filter((seat) => seat !== cast.seat).map((seat) => nameOf(cast, seat));
  return listing(others.length < seats.length ? [...others, "you"] : others);
}

/** Names keep the letters that their owners gave them, even at the start of a sentence. */
function opening(words) {
  return words.replace(/^you\b/, "You");
}

function are(cast, seats, [one, many]) {
  return `${who(cast, seats)} ${seats.length > 1 || seats[0] === cast.seat ? many : one}`;
}

export function bell(asking) {
  return asking > ORDINALS.length ? `bell ${asking}` : `the ${ORDINALS[asking - 1]} bell`;
}

export function callInWords(game, { call, forfeit = false }) {
  if (forfeit) return "ran out of time";
  return call === null ? "passed" : `said ${guessName(game, call)}`;
}

/** "Ada and Bo said red, and Cy said blue". */
function whoSaidWhat(cast, calls) {
  const groups = new Map();
  for (const said of calls) {
    const words = callInWords(cast.game, said);
    groups.set(words, [...(groups.get(words) ?? []), said.seat]);
  }
  if (groups.size > MOST_NAMED) return `${counted(calls.length, "player")} answered`;
  return [...groups].map(([words, seats]) => `${who(cast, seats)} ${words}`).join(", and ");
}

/** Tell of one asking. `calls` has the latest call of each seat that has been heard. */
export function askingInWords(cast, calls, asking) {
  const guesses = calls.filter((said) => said.call !== null);
  const now = guesses.filter((said) => said.asking === asking);
  if (now.length) return `At ${bell(asking)}, ${whoSaidWhat(cast, now)}.`;
  if (cast.game.hearing !== "all") return `No guess was heard at ${bell(asking)}.`;
  const earlier = guesses.some((said) => said.asking < asking);
  return `Nobody${earlier ? " else" : ""} knew at ${bell(asking)}.`;
}

export function callsInWords(cast, calls) {
  return calls.length ? `${opening(whoSaidWhat(cast, calls))}.` : "";
}

/** Say how a round ended. This describes the server's marks, and judges nothing. */
export function verdict(cast, { won, right, wrong, calls, seat_right: marks }) {
  const last = [...new Map(calls.map((said) => [said.seat, said])).values()];
  const seats = (test) => last.filter(test).map(({ seat }) => seat);
  const late = seats((said) => said.forfeit);
  const [good, bad] = [true, false].map((mark) =>
    seats((said) => said.call !== null && marks?.[said.seat] === mark),
  );
  const were = (some) => are(cast, some, ["was", "were"]);
  let why = `${right} of ${cast.names.length} were right`;
  if (!right && !wrong) why = "everyone passed";
  else if (right === cast.names.length) why = "everyone was right";
  else if (!won && late.length === wrong && wrong) why = `time ran out for ${who(cast, late)}`;
  else if (!right && bad.length !== 1) why = "nobody was right";
  else if (won && good.length && good.length <= MOST_NAMED) why = `${were(good)} right`;
  else if (!won && !late.length && bad.length && bad.length <= MOST_NAMED)
    why = `${were(bad)} wrong`;
  return `${won ? "Won" : "Lost"}: ${why}`;
}

export function revealInWords(cast, { hats, calls, unknowns = {} }) {
  const { game, seat: me } = cast;
  const own = calls.filter(({ seat }) => seat === me).at(-1);
  const guesses = calls.filter((said) => said.call !== null);
  const first = Math.min(...guesses.map((said) => said.asking));
  const hat = own && game.colours && `Your hat was ${hatName(game, hats[me])}`;
  const misheard = calls.filter((said) => said.heard_as !== undefined).slice(0, MOST_NAMED);
  return [
    own && (hat ? `${hat}, and you ${callInWords(game, own)}.` : callsInWords(cast, [own])),
    game.unknowns && `${unknownsInWords(game, unknowns)}.`,
    game.askings > 1 && guesses.length > 0 && askingInWords(cast, guesses, first),
    ...misheard.map((said) => {
      const heard = `but the others heard ${guessName(game, said.heard_as)}`;
      return `${opening(whoSaidWhat(cast, [said]))}, ${heard}.`;
    }),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Name those whose moment it is. Nobody is told which of them have answered. */
export function deciding(cast, { seats }) {
  if (seats.length === cast.names.length) return "Everyone is deciding";
  return `${opening(are(cast, seats, ["is", "are"]))} deciding`;
}

export function scoreInWords({ score: aim }, { rounds, wins, right }) {
  if (!rounds) return "No rounds yet";
  return `Won ${wins} of ${counted(rounds, "round")}${aim === "right" ? `, ${right} right` : ""}`;
}

export function voidInWords({ round, reason }) {
  return `Round ${round} was void, and is dealt again: ${reason}.`;
}

/**
 * Give a `headline` with its `tone`, and the `news` that goes under it.
 * @param {Table} table
 */
export function narrate(table) {
  const { result, end, step } = table;
  if (result && !step && !(table.paused && !end)) {
    const news = [revealInWords(table, result), end && "The game is over."];
    const tone = result.won ? "won" : "lost";
    return { headline: verdict(table, result), tone, news: news.filter(Boolean).join(" ") };
  }
  if (end) return { headline: "The table has closed", news: scoreInWords(table.game, end) };
  if (table.paused) return { headline: "Paused by the host", news: step ? latest(table) : "" };
  if (step) return inPlay(table);
  if (table.void) return { headline: "That round was void", news: voidInWords(table.void) };
  const free = table.names.filter((name) => name === null).length;
  return { headline: free ? `Waiting for ${counted(free, "more player")}` : "Time to make a plan" };
}

/** @param {Table} table */
function inPlay(table) {
  const { game, step, turn, own, seat } = table;
  const ring = game.askings > 1 ? `${capital(bell(step.asking).replace("the ", ""))}. ` : "";
  if (turn) {
    const question = questionFor(game, seat);
    const long = question.length > LONGEST_HEADLINE;
    const news = [latest(table), long && question, game.wording.aim].filter(Boolean).join(" ");
    return { headline: ring + (long ? "Your turn" : question), tone: "turn", news };
  }
  if (own?.asking === step.asking && step.seats.includes(seat)) {
    const headline = own.type === "missed" ? "Time ran out" : `You ${callInWords(game, own)}`;
    return { headline, news: "Waiting for the others." };
  }
  const done = step.seats.includes(seat); // it guessed at an earlier asking
  return {
    headline: ring + (done ? "The others are deciding" : deciding(table, step)),
    news: latest(table),
  };
}

/** @param {Table} table */
function latest(table) {
  const { game, step, heard } = table;
  const now = heard.filter(({ asking }) => asking === step.asking);
  if (now.length) return callsInWords(table, game.order === "in-turn" ? now.slice(-1) : now);
  if (step.asking === 1) return "";
  // This seat's own call at the present asking has replaced its pass at the one before.
  return askingInWords(table, table.calls, step.asking - 1);
}

/**
 * Say what a seat sees, has heard and is told, for someone who cannot take in the picture.
 * @param {Table} table
 */
export function knowledge(table) {
  const { game, hats, heard, seat } = table;
  const seen = hats.filter((hat) => hat !== null).sort((a, b) => a - b);
  const secret = telling(game, seat, table.told);
  const [back, ...rest] = heard;
  const since = tally(rest.map(({ call }) => (call === null ? "pass" : guessName(game, call))));
  const inLine = game.order === "in-turn" && game.askings === 1 && rest.length > 0;
  return [
    game.colours && `You see ${tally(seen.map((hat) => hatName(game, hat))) || "no hats"}.`,
    inLine && `${callsInWords(table, [back])} Since then: ${since}.`,
    secret && `You are told, in private, ${secret.subject}: ${secret.value}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** "3 red, 1 blue", or "3 × 7, 1 × 9". */
function tally(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const times = (name) => (/^\p{L}/u.test(name) ? "" : "× ");
  return [...counts].map(([name, count]) => `${count} ${times(name)}${name}`).join(", ");
}
