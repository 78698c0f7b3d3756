// The websocket. A phone that wakes can hold one that looks open and is dead, so we ask.

/** @import { ClientMessage, ServerMessage } from "messages" */
import { request } from "./http.js";
import { parse } from "./json.js";
import { FEATURES } from "./wording.js";

const PING_MS = 5000;
const PATIENCE_MS = 4000;
const LONGEST_RETRY_MS = 4000;

/** @typedef {ClientMessage extends infer M ? M extends unknown ? Omit<M, "protocol"> : never : never} Opening */

function connect() {
  const url = new URL("ws", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url);
}

function opening(message) {
  const wantsASeat = ["join", "practise"].includes(message.type);
  return { protocol: 1, ...(wantsASeat && { features: FEATURES }), ...message };
}

/**
 * Send one request on a connection of its own, and return its reply or throw its error.
 * @template {ServerMessage["type"]} Type
 * @param {Opening} message
 * @param {Type[]} reply
 * @returns {Promise<Extract<ServerMessage, {type: Type}>>}
 */
export async function ask(message, reply) {
  await request("health");
  return new Promise((resolve, reject) => {
    const socket = connect();
    socket.onopen = () => socket.send(JSON.stringify(opening(message)));
    socket.onclose = () => reject(new Error("the server cannot be reached"));
    socket.onmessage = ({ data }) => {
      const answer = parse(data);
      if (answer.type === "error")
        reject(Object.assign(new Error(answer.message), { code: answer.code }));
      else if (reply.includes(answer.type)) resolve(answer);
      else return;
      socket.close();
    };
  });
}

/** A connection that keeps coming back until `signal` aborts, and opens each time with `hello`. */
export class Link {
  #socket;
  #timer;
  #retryMs = 250;
  #stopped = false;
  #knocks = 0;

  /**
   * @param {Opening} hello
   * @param {(message: ServerMessage) => void} hear
   */
  constructor(hello, hear, signal) {
    this.hello = hello;
    this.hear = hear;
    signal.addEventListener("abort", () => this.stop());
    const wake = () => document.hidden || this.#check();
    addEventListener("online", wake, { signal });
    addEventListener("offline", () => this.#stopped || this.#lost(), { signal });
    document.addEventListener("visibilitychange", wake, { signal });
    this.reopen();
  }

  /** @param {ClientMessage} message */
  send(message) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(JSON.stringify(message));
    return open;
  }

  stop() {
    this.#stopped = true;
    this.#drop("");
  }

  reopen() {
    this.#drop();
    this.#stopped = false;
    const socket = connect();
    this.#socket = socket;
    socket.onopen = () => this.send(opening(this.hello));
    socket.onclose = () => this.#lost();
    socket.onmessage = ({ data }) => {
      const message = parse(data);
      showConnection("");
      this.#after(PING_MS, () => this.#check());
      if (message.type === "pong") this.#retryMs = 250;
      else this.hear(message);
    };
    this.#after(2 * PATIENCE_MS, () => this.#lost());
  }

  #check() {
    if (this.#stopped) return;
    if (this.send({ type: "ping" })) this.#after(PATIENCE_MS, () => this.#lost());
    else this.#knock();
  }

  /** Firefox holds back each websocket after one that failed, so first see that someone is in. */
  async #knock() {
    const mine = ++this.#knocks;
    this.#after(2 * PATIENCE_MS, () => this.#lost());
    const answered = await request("health").catch(() => null);
    if (mine !== this.#knocks || this.#stopped) return;
    if (answered) this.reopen();
    else this.#lost();
  }

  #lost() {
    this.#drop("Reconnecting…");
    // A little randomness, so that a whole class does not come back at one instant.
    this.#after(this.#retryMs * (0.5 + Math.random() / 2), () => this.#knock());
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  #drop(status) {
    clearTimeout(this.#timer);
    this.#knocks++;
    if (status !== undefined) showConnection(status);
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = socket.onmessage = socket.onclose = null;
    socket.onopen = () => socket.close();
    if (socket.readyState === WebSocket.OPEN) socket.close();
  }

  #after(ms, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }
}

function showConnection(text) {
  const status = document.getElementById("connection");
  if (status.textContent !== text) status.textContent = text;
}
