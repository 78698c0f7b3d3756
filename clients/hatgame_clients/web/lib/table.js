// What one seat or watcher has been told about its table. Nothing is worked out here.

import { json } from "./http.js";
import { worded } from "./wording.js";

const NO_CLOCK = 3600;
const FORFEIT = -2;

/** The last round of a batch, as a `result` that has each seat's last call. */
function lastOf(batch) {
  const calls = batch.last_calls.map((column, seat) => ({
    seat,
    asking: batch.last_askings[seat].at(-1),
    call: column.at(-1) < 0 ? null : column.at(-1),
    forfeit: column.at(-1) === FORFEIT,
  }));
  const [round, right, wrong, won] = ["rounds", "right", "wrong", "won"].map((key) =>
    batch[key].at(-1),
  );
  const last = (column) => column.at(-1);
  const unknowns = Object.entries(batch.unknowns ?? {}).map(([name, each]) => [name, last(each)]);
  const deal = { hats: batch.hats.map(last), unknowns: Object.fromEntries(unknowns) };
  return { round, ...deal, calls, right, wrong, won, seat_right: batch.seat_right?.map(last) };
}

export class Table {
  constructor(introduction) {
    const { table, code, place, rules, sees, score, seat, names } = introduction;
    const game = worded(introduction.game, introduction.wording);
    Object.assign(this, { id: table, code, place, game, rules, sees, score, seat, names });
    this.names ??= Array(game.players).fill(null);
    this.plans = [];
    this.chat = [];
    this.paused = false;
    this.result = this.void = this.end = null;
    this.#takeHatsOff();
  }

  get full() {
    return !this.names.includes(null);
  }

  /** The seconds left in this step, or null if there is no clock worth showing. */
  get secondsLeft() {
    if (!this.step || this.seconds > NO_CLOCK) return null;
    const passed = this.paused ? 0 : (performance.now() - this.clockSet) / 1000;
    return Math.max(0, this.seconds - passed);
  }

  hear(message) {
    switch (message.type) {
      case "seats":
        Object.assign(this, { names: message.names, plans: message.plans });
        break;
      case "said":
        this.chat = [...this.chat.slice(-99), message];
        break;
      case "dealt":
        this.#takeHatsOff();
        Object.assign(this, { round: message.round, hats: message.hats, told: message.told });
        break;
      case "step":
        Object.assign(this, { step: message, turn: null });
        this.#setClock(message.seconds);
        break;
      case "clock":
        this.paused = message.paused;
        this.#setClock(message.seconds);
        break;
      case "heard":
        this.heard = [...this.heard, ...message.calls];
        break;
      case "turn":
        this.turn = message;
        break;
      case "receipt":
        Object.assign(this, { own: message, turn: null });
        break;
      case "result":
        this.#reveal(message, [message.won], [message.right]);
        break;
      case "results":
        this.#reveal(lastOf(message), message.won, message.right);
        break;
      case "void":
        this.#takeHatsOff();
        Object.assign(this, { void: message, result: null });
        break;
      case "end":
        this.#takeHatsOff();
        this.end = this.score = message;
        break;
    }
  }

  /** Get the latest round from the log, if it came while we were away or only in a batch. */
  async recallResult() {
    const { rounds: round } = this.score;
    if (!round || this.result?.seat_right) return;
    const { rounds } = await json(`tables/${this.id}/rounds?from=${round}&limit=1`);
    if (this.score.rounds === round && !this.void) this.result = rounds[0];
  }

  #reveal(result, won, right) {
    this.#takeHatsOff();
    Object.assign(this, { result, void: null });
    const add = (total, each) => total + each;
    this.score = {
      rounds: result.round,
      wins: won.reduce(add, this.score.wins),
      right: right.reduce(add, this.score.right),
    };
  }

  #takeHatsOff() {
    this.hats = this.step = this.turn = this.own = null;
    this.heard = [];
  }

  #setClock(seconds) {
    Object.assign(this, { seconds, clockSet: performance.now() });
  }
}
