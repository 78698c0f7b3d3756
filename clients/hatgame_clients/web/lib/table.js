// What one seat or watcher has been told about its table. Nothing is worked out here.

/** @import { Result, Results, ServerMessage, Watching, Welcome } from "messages" */
import { json } from "./http.js";
import { worded } from "./wording.js";

const FORFEIT = -2;
const RESTARTED = "the server restarted while the hats were on";

/**
 * The last round of a batch, as a `result` that has each seat's last call.
 * @param {Results} batch
 */
function lastOf(batch) {
  const last = (column) => column.at(-1);
  const calls = batch.last_calls.map(last).map((call, seat) => ({
    seat,
    asking: last(batch.last_askings[seat]),
    call: call < 0 ? null : call,
    forfeit: call === FORFEIT,
  }));
  const [round, right, wrong, won] = [batch.rounds, batch.right, batch.wrong, batch.won].map(last);
  const unknowns = Object.entries(batch.unknowns ?? {}).map(([name, each]) => [name, last(each)]);
  const deal = { hats: batch.hats.map(last), unknowns: Object.fromEntries(unknowns) };
  return { round, ...deal, calls, right, wrong, won, seat_right: batch.seat_right?.map(last) };
}

export class Table {
  plans = [];
  chat = [];
  paused = false;
  round = 0;
  /** @type {Omit<Result, "type">} */
  result = null;
  void = null;
  end = null;
  resting = null;
  told = null;
  hats = null;
  step = null;
  turn = null;
  /** What came of this seat's latest turn in the round: a `receipt` or a `missed`. */
  own = null;
  /** The latest call that has been heard from each seat, oldest first. */
  heard = [];
  /** The `seconds` that were left `at` some moment, if anything is being timed. */
  clock = null;

  /**
   * `before` is the `inPlay` of this table as it was last seen.
   * @param {Welcome | Watching} introduction
   */
  constructor(introduction, before = null) {
    const { game, wording, briefing, rules } = introduction;
    this.game = worded(game, { wording, briefing, rules });
    this.id = introduction.table;
    this.code = introduction.code;
    this.place = introduction.place;
    this.sees = introduction.sees;
    this.score = { ...introduction.score };
    this.seconds = introduction.seconds ?? Infinity;
    this.restarts = introduction.restarts;
    this.seat = introduction.type === "welcome" ? introduction.seat : undefined;
    this.names = "names" in introduction ? introduction.names : Array(game.players).fill(null);
    const unfinished = before?.id === this.id && before.round > this.score.rounds;
    if (unfinished && before.restarts !== this.restarts) {
      this.void = { round: before.round, reason: RESTARTED };
    }
  }

  get full() {
    return !this.names.includes(null);
  }

  get inPlay() {
    return this.hats && { id: this.id, round: this.round, restarts: this.restarts };
  }

  /** The calls of the round in play that this seat knows of, its own among them. */
  get calls() {
    const others = this.heard.filter(({ seat }) => !this.own || seat !== this.seat);
    return this.own ? [...others, { ...this.own, seat: this.seat }] : others;
  }

  /** @param {ServerMessage} message */
  hear(message) {
    switch (message.type) {
      case "seats":
        [this.names, this.plans] = [message.names, message.plans];
        if (!this.full) this.resting = this.clock = null;
        break;
      case "said":
        this.chat = [...this.chat.slice(-99), message];
        break;
      case "resting":
        this.resting = message;
        this.#setClock(message.seconds);
        break;
      case "dealt":
        this.#takeHatsOff();
        [this.round, this.hats, this.told] = [message.round, message.hats, message.told];
        break;
      case "step":
        [this.step, this.turn] = [message, null];
        this.#setClock(message.seconds);
        break;
      case "clock":
        this.paused = message.paused;
        if (this.clock) this.#setClock(message.seconds);
        break;
      case "heard":
        this.#note(message.calls);
        break;
      case "turn":
        this.turn = message;
        break;
      case "receipt":
      case "missed":
        [this.own, this.turn] = [{ call: null, ...message }, null];
        break;
      case "result":
        this.#reveal(message, [message.won], [message.right]);
        break;
      case "results":
        this.#reveal(lastOf(message), message.won, message.right);
        break;
      case "void":
        this.#takeHatsOff();
        [this.void, this.result] = [message, null];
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

  /** A seat is heard once at each asking, until it guesses. */
  #note(calls) {
    const bySeat = new Map(this.heard.map((said) => [said.seat, said]));
    for (const [seat, call] of calls) {
      const asking = (bySeat.get(seat)?.asking ?? 0) + 1;
      bySeat.delete(seat);
      bySeat.set(seat, { seat, call, asking });
    }
    this.heard = [...bySeat.values()];
  }

  #reveal(result, won, right) {
    this.#takeHatsOff();
    [this.result, this.void] = [result, null];
    const add = (total, each) => total + each;
    const [wins, points] = [won.reduce(add, this.score.wins), right.reduce(add, this.score.right)];
    this.score = { ...this.score, rounds: result.round, wins, right: points };
  }

  #takeHatsOff() {
    this.hats = this.step = this.turn = this.own = this.resting = this.clock = null;
    this.heard = [];
  }

  #setClock(seconds) {
    this.clock = { seconds, at: performance.now() };
  }
}
