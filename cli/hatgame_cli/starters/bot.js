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
 * Runs in each seat. Return a colour's number, or null to pass where the game allows it.
 * @param {View} view
 * @returns {number | null}
 */
function guess(view) {
  // Guess the first colour of the agreed order that is not in sight. This wins about half the
  // rounds of rainbow, and there is a strategy that wins them all.
  for (const colour of view.huddle.order) {
    if (colour < view.game.seat_colours[view.seat] && !view.seen.includes(colour)) return colour;
  }
  return 0;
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
 * @property {[number, number | null][]} heard [seat, call] for each earlier call, oldest first.
 * @property {number} asking 1, 2, ... in games that ask again after a pass.
 * @property {number} coin 32 random bits that the whole team shares this round.
 * @property {any} huddle What `huddle` returned.
 */

// ---- The rest speaks hatgame's protocol, a line of JSON at a time. You need not change it. ----

const PASS = -1;
const NO_CALL = -2;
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

/** `pick` takes one round's value out of a batch's column. */
function decide(turn, pick) {
  const hats = turn.hats.map((hat) => (hat === null ? null : pick(hat)));
  const seen = hats.filter((hat) => hat !== null);
  const heard = turn.heard
    .filter(([, call]) => pick(call) !== NO_CALL)
    .map(([seat, call]) => [seat, pick(call) === PASS ? null : pick(call)]);
  const { game, seat, huddle = null } = welcome;
  const { asking, coin } = turn;
  try {
    const call = guess({ game, seat, seen, hats, heard, asking, coin: pick(coin), huddle });
    if (call === null) return PASS;
    if (Number.isInteger(call) && call >= 0) return call;
    throw new TypeError(`it returned ${call}, which is neither a colour's number nor null`);
  } catch (error) {
    fail("guess", error);
    return NO_CALL;
  }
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
    const call = decide(message, (value) => value);
    if (call === NO_CALL) send({ type: "forfeit", id });
    else send({ type: "call", id, call: call === PASS ? null : call });
  } else if (type === "turns") {
    // Missing the deadline would forfeit every round, so stop short and keep what is done.
    const stop = Date.now() + 900 * seconds;
    const calls = message.coin.map((_, round) => {
      if (Date.now() < stop) return decide(message, (column) => column[round]);
      reason = "It ran out of time in a batch";
      return NO_CALL;
    });
    send({ type: "calls", id, calls });
  }
}

import("node:readline").then(({ createInterface }) => {
  send({ type: "join", batch: 1000, huddle: true });
  createInterface({ input: process.stdin }).on("line", (line) => {
    if (line.trim()) answer(JSON.parse(line));
  });
});
