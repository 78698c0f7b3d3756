// A player's dealings with the server: what it has been told, and what it has sent.

/** @import { Advice, ClientMessage, Error as Refusal, Lesson, Review, ServerMessage, Waiting, Welcome } from "messages" */
import { sentence } from "./dom.js";
import { Link } from "./link.js";
import { noteReview } from "./practice.js";
import { recall, remember } from "./store.js";
import { Table } from "./table.js";
import { guessName } from "./wording.js";

const GONE = ["no_table", "wrong_token", "removed"];
// A second tap or key, meant for what was there a moment ago, must not answer what comes next.
const SETTLE_MS = 800;

export class Seat {
  /** @type {Table} */
  table = null;
  /** @type {Waiting} */
  waiting = null;
  /** @type {Lesson} */
  lesson = null;
  /** @type {Advice} */
  advice = null;
  /** @type {Review} */
  review = null;
  /** Why it is no longer in the room, if it is not. */
  out = null;
  /** A call that has been sent, until the server says what came of it. */
  pending = null;
  /** What has just been pressed, while nothing else may be. */
  pressed = null;
  /** Bad news about this player's own doings. */
  trouble = "";
  #link;

  constructor(code, signal, changed) {
    const { token, practising } = recall(`seat ${code}`);
    this.code = code;
    this.practising = practising;
    this.changed = changed;
    const hear = (message) => {
      this.#hear(message);
      changed();
    };
    this.#link = new Link({ type: "join", code, token, live: true, person: true }, hear, signal);
  }

  get asked() {
    const turn = this.table?.turn;
    return Boolean(turn) && turn.id !== this.pending?.id;
  }

  /** @param {ClientMessage} message */
  send(message) {
    return this.#link.send(message);
  }

  call(guess) {
    if (!this.asked || this.pressed) return;
    [this.pending, this.trouble] = [{ id: this.table.turn.id, call: guess }, ""];
    this.send({ type: "call", ...this.pending });
    this.#settle({ call: guess });
  }

  /** Send something for which a button was pressed, or say that it could not be sent. */
  request(message) {
    if (this.pressed) return;
    this.trouble = this.send(message) ? "" : "You are not connected. Try again in a moment.";
    this.#settle({});
  }

  /** End a practice, and hear no more of it. */
  quit() {
    this.send({ type: "leave" });
    this.#leave(null);
  }

  resume() {
    this.out = null;
    this.#link.reopen();
  }

  #settle(pressed) {
    this.pressed = pressed;
    this.changed();
    setTimeout(() => {
      this.pressed = null;
      this.changed();
    }, SETTLE_MS);
  }

  /** @param {ServerMessage} message */
  #hear(message) {
    if (message.type === "welcome") this.#sit(message);
    this.table?.hear(message);
    switch (message.type) {
      case "waiting":
        [this.waiting, this.table, this.pending] = [message, null, null];
        break;
      case "dealt":
        [this.review, this.trouble] = [null, ""];
        remember(`round ${this.code}`, this.table.inPlay);
        break;
      case "receipt":
        if (message.id === this.pending?.id) this.pending = null;
        break;
      case "missed":
        this.trouble = `Time ran out: ${this.table.game.briefing.silence}.`;
        break;
      case "result":
      case "void":
        remember(`round ${this.code}`, null);
        break;
      case "lesson":
        this.lesson = message;
        break;
      case "advice":
        this.advice = message;
        break;
      case "review":
        this.review = message;
        noteReview(this.practising, `${this.table.id} ${this.table.score.rounds}`, message);
        break;
      case "end":
        if (this.practising) this.#leave({ code: "ended" });
        break;
      case "left":
        this.#leave({ code: "left" });
        break;
      case "error":
        this.#refused(message);
        break;
    }
  }

  /** @param {Welcome} welcome */
  #sit(welcome) {
    const table = new Table(welcome, recall(`round ${this.code}`));
    if (table.id !== this.table?.id || table.void) {
      this.pending = this.advice = this.review = null;
      this.trouble = "";
    }
    [this.table, this.waiting] = [table, null];
    // The answer says whether it had arrived, arrives now, or is too late.
    if (this.pending) this.send({ type: "call", ...this.pending });
    table.recallResult().then(this.changed, () => {});
  }

  /** @param {Refusal} refusal */
  #refused(refusal) {
    const { code, id, message } = refusal;
    if (code === "replaced") {
      this.#link.stop();
      this.out = refusal;
    } else if (GONE.includes(code)) {
      // After the last round, the score is better to look at than a note that the room is gone.
      this.#leave(this.table?.end ? null : refusal);
    } else if (id === null) this.trouble = sentence(message);
    else if (id === this.pending?.id) {
      const { game } = this.table;
      const name = this.pending.call === null ? "pass" : guessName(game, this.pending.call);
      const lost = `Your call, ${name}, did not arrive in time: ${game.briefing.silence}.`;
      if (code !== "already_called") this.trouble = code === "too_late" ? lost : sentence(message);
      this.pending = null;
    }
  }

  #leave(why) {
    this.#link.stop();
    remember(`seat ${this.code}`, null);
    remember(`round ${this.code}`, null);
    this.out = why;
  }
}
