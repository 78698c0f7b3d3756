#!/usr/bin/env node
// A hatgame bot for Node 20.10 or later, with no dependencies. Copy it, and change guess().
//
//   node bot.js                        speaks on stdin and stdout, as a tournament runs it
//   node bot.js URL CODE [SEATS|all]   takes seats at a table, or in a tournament with a token
//
// Log with console.error: stdout belongs to the protocol.

/**
 * Return a colour's number, or null to pass where game.may_pass allows it.
 *
 *   view.game     the rules: .players, .colours, .may_pass, ...
 *   view.seat     this seat, from 0
 *   view.hats     one entry per seat, null where unseen
 *   view.heard    [seat, call] for each earlier call that it hears, oldest first
 *   view.asking   1, 2, ... in games that ask again after a pass
 *   view.coin     a random 32-bit number that the whole team shares this round
 */
function guess(view) {
  // Bet that all the hats add up to this seat's number. In rainbow, one of us must be right.
  const colours = view.game.seat_colours[view.seat];
  const seen = view.hats.reduce((sum, hat) => sum + (hat ?? 0), 0);
  return (((view.seat - seen) % colours) + colours) % colours;
}

// The rest is the protocol.

const BATCH = 1000;
const PASS = -1;
const NO_CALL = -2;
const RETRIES = 120;

/** Make one seat: a function from a message to its answer, if it needs one. */
function newSeat() {
  let game, seat;
  return (message) => {
    const { type, id, asking } = message;
    if (type === "welcome") ({ game, seat } = message);
    if (type === "turn") {
      const { hats, heard, coin } = message;
      return { type: "call", id, call: guess({ game, seat, hats, heard, asking, coin }) };
    }
    if (type === "turns") {
      const calls = message.coin.map((coin, round) => {
        const hats = message.hats.map((column) => (column ? column[round] : null));
        const heard = message.heard
          .filter(([, column]) => column[round] !== NO_CALL)
          .map(([speaker, column]) => [speaker, column[round] === PASS ? null : column[round]]);
        const call = guess({ game, seat, hats, heard, asking, coin });
        return call === null ? PASS : call;
      });
      return { type: "calls", id, calls };
    }
  };
}

async function playOnStdio() {
  const answer = newSeat();
  const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
  send({ type: "join", batch: BATCH });
  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    const reply = answer(JSON.parse(line));
    if (reply) send(reply);
  }
}

/** Hold one seat until the table ends, reconnecting if need be. Resolve with `end`. */
function playSeat(url, code, onWelcome) {
  const answer = newSeat();
  let token,
    failures = 0;
  return new Promise((resolve, reject) => {
    (function connect() {
      const socket = new WebSocket(url);
      const send = (message) => socket.send(JSON.stringify(message));
      let seated = false,
        over = false;
      const finish = (settle, value) => {
        over = true;
        socket.close();
        settle(value);
      };
      socket.onopen = () =>
        send({ type: "join", protocol: 1, code, token, name: "bot.js", batch: BATCH });
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        const reply = answer(message);
        if (reply) {
          failures = 0;
          send(reply);
        } else if (message.type === "welcome") {
          if (!token) onWelcome(message);
          [seated, token] = [true, message.token];
        } else if (message.type === "end") {
          finish(resolve, message);
        } else if (message.type === "error") {
          if (!seated || message.code === "replaced") finish(reject, new Error(message.message));
          else console.error(message.message);
        }
      };
      socket.onerror = socket.onclose = () => {
        if (over) return;
        over = true; // a failure may come as both events
        if (token && ++failures <= RETRIES) setTimeout(connect, 500 + 1000 * Math.random());
        else reject(new Error(`no server answers at ${url}`));
      };
    })();
  });
}

async function playOnline(address, code, seats = "1") {
  if (!code || !/^(all|[1-9]\d*)$/.test(seats))
    throw new Error("usage: node bot.js [URL CODE [SEATS|all]]");
  const url = address.replace(/^http/, "ws").replace(/(\/ws)?\/?$/, "/ws");
  const end = await new Promise((resolve, reject) => {
    // The first welcome says how many seats there are.
    const others = ({ game }) => {
      const wanted = seats === "all" ? game.players : Number(seats);
      for (let taken = 1; taken < wanted; taken++) playSeat(url, code, () => {}).catch(reject);
    };
    playSeat(url, code, others).then(resolve, reject);
  });
  console.log(`The team won ${end.wins} of ${end.rounds} rounds, with ${end.faults} forfeits.`);
}

const words = process.argv.slice(2);
if (words.length === 0) {
  playOnStdio();
} else if (typeof WebSocket === "undefined") {
  // Before Node 22, websockets need a flag.
  const again = ["--experimental-websocket", "--no-warnings", __filename, ...words];
  const { spawnSync } = require("node:child_process");
  process.exit(spawnSync(process.execPath, again, { stdio: "inherit" }).status ?? 1);
} else {
  playOnline(...words).catch((error) => {
    console.error(error.message);
    process.exit(1);
  });
}
