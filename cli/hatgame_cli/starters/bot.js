// My hat strategy. Write `huddle` and `guess`. Try it with: hatgame verify rainbow --strategy bot.js
// It needs Node 18 or later. console.log goes to stderr, so print what you like.

/**
 * Runs once for each game, before any hat goes on. Return any JSON value of up to 1 MiB.
 * @param {Game} game
 */
function huddle(game) {
  return { order: Array.from({ length: game.colours }, (_, colour) => colour) };
}

/**
 * Runs in each seat. Return one of view.choices, or null to pass where the game allows it.
 * @param {View} view
 * @returns {any}
 */
function guess(view) {
  // Guess the first colour of the agreed order that is not in sight. This wins about half the
  // rounds of rainbow, and there is a strategy that wins them all.
  for (const colour of view.huddle.order) {
    if (view.choices.includes(colour) && !view.seen.includes(colour)) return colour;
  }
  return view.choices[0] ?? null;
}

/**
 * The public rules, with every other field of the protocol's `game`. Seats and colours count from 0.
 * @typedef {object} Game
 * @property {number} players
 * @property {number} colours
 * @property {number[]} seat_colours A seat wears and guesses only colours below its count.
 * @property {boolean} may_pass
 * @property {number} askings How many times a seat that passes is asked.
 * @property {number[][]} sees In the huddle only: for each seat, the seats whose hats it sees.
 * @property {number[][]} hears In the huddle only: the seats whose calls it hears, as they speak.
 * @property {number} seconds In the huddle only: its time limit.
 */

/**
 * All that a seat knows.
 * @typedef {object} View
 * @property {Game} game
 * @property {number} seat
 * @property {number[]} seen The hats that it sees, in seat order.
 * @property {(number | null)[]} hats One for each seat, null where unseen.
 * @property {[number, any][]} heard [seat, call] for each earlier call, oldest first.
 * @property {any} told What it is told in private, in games that tell it something.
 * @property {any[]} choices The guesses that it may make now.
 * @property {number} asking 1, 2, ... in games that ask again after a pass.
 * @property {number} coin 32 random bits that the whole team shares this round.
 * @property {any} huddle What `huddle` returned.
 */

// ---- The rest speaks hatgame's protocol, a line of JSON at a time. You need not change it. ----

const PASS = -1;
const NO_CALL = -2;
const FEATURES = [
  ...["numbers", "unknowns", "where", "open_ended", "seat_weights", "told"],
  ...["question", "choices", "right_when", "win_when", "repeats", "noise"],
];
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
let welcome;
let reason;
let lastShown;

function send(message) {
  write(`${JSON.stringify({ ...message, reason })}\n`);
  reason = undefined;
}

function fail(what, error) {
  reason = `${what} failed: ${error}`;
  if (reason !== lastShown) console.error(`${what} failed:`, error);
  lastShown = reason;
}

function choicesAfter(heard) {
  const { game, seat } = welcome;
  const hats = Array.from({ length: game.seat_colours[seat] }, (_, n) => game.numbers?.[n] ?? n);
  const made = game.repeats === false ? heard.map(([, call]) => JSON.stringify(call)) : [];
  return (game.choices ?? hats).filter((c) => !made.length || !made.includes(JSON.stringify(c)));
}

/** Return the seat's call, or undefined if it fails. */
function decide({ hats, heard, told = null, asking, coin }) {
  const { game, seat, huddle = null } = welcome;
  const known = { seen: hats.filter((hat) => hat !== null), hats, heard, told, asking, coin };
  try {
    const call = guess({ game, seat, ...known, choices: choicesAfter(heard), huddle });
    const wrong =
      call === undefined || Number.isNaN(call) || (call < 0 && !game.choices && !game.numbers);
    if (wrong) throw new TypeError(`it returned ${call}, which is neither a guess nor null`);
    return call;
  } catch (error) {
    fail("guess", error);
  }
}

/** A batch has a column of values wherever a single turn has one. */
function decideInBatch({ hats, heard, told, asking, coin }, round) {
  const call = decide({
    hats: hats.map((column) => column?.[round] ?? null),
    heard: heard
      .filter(([, calls]) => calls[round] !== NO_CALL)
      .map(([seat, calls]) => [seat, calls[round] === PASS ? null : calls[round]]),
    told: told?.[round],
    asking,
    coin: coin[round],
  });
  return call === undefined ? NO_CALL : (call ?? PASS);
}

function answer(message) {
  const { type, id, game, sees, hears, seconds } = message;
  if (type === "welcome") {
    welcome = message;
  } else if (type === "huddle") {
    try {
      send({ type, huddle: huddle({ ...game, sees, hears, seconds }) ?? null });
    } catch (error) {
      fail("huddle", error);
      send({ type: "forfeit" });
    }
  } else if (type === "turn") {
    const call = decide(message);
    send({ type: call === undefined ? "forfeit" : "call", id, call });
  } else if (type === "turns") {
    // Missing the deadline would forfeit every round, so stop short and keep what is done.
    const stop = Date.now() + 900 * seconds;
    const calls = message.coin.map((_, round) => {
      if (Date.now() < stop) return decideInBatch(message, round);
      reason = "It ran out of time in a batch";
      return NO_CALL;
    });
    send({ type: "calls", id, calls });
  }
}

import("node:readline").then(({ createInterface }) => {
  send({ type: "join", batch: 1000, huddle: true, features: FEATURES });
  createInterface({ input: process.stdin }).on("line", (line) => {
    if (line.trim()) answer(JSON.parse(line));
  });
});
