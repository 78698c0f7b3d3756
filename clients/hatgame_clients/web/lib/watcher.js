// Following a room as a watcher, who is told only what every player may know.

/** @import { Board, ServerMessage } from "messages" */
import { Link } from "./link.js";
import { Table } from "./table.js";

export class Watcher {
  /** @type {Board} */
  board = null;
  /** @type {Table} */
  table = null;
  refusal = "";

  constructor(code, index, signal, changed) {
    /** @param {ServerMessage} message */
    const hear = (message) => {
      if (message.type === "error") {
        link.stop();
        this.refusal = message.message;
      } else if (message.type === "board") this.board = message;
      else if (message.type === "watching") this.table = new Table(message, this.table?.inPlay);
      else this.table?.hear(message);
      if (["watching", "end", "clock"].includes(message.type)) {
        this.table?.recallResult().then(changed, () => {});
      }
      changed();
    };
    const link = new Link({ type: "watch", code, table: index, board: true }, hear, signal);
  }
}
