// A game's values in words. The server's `wording` says what they mean.

/** The newer rules that this page can show and play. It is refused a seat at any other game. */
export const FEATURES = [
  "numbers",
  "unknowns",
  "where",
  "open_ended",
  "seat_weights",
  "told",
  "question",
  "choices",
  "right_when",
  "win_when",
  "repeats",
  "noise",
];

/** @type {import("messages").Wording} */
const CLASSIC = { questions: ["What is your hat?"], aim: "", told: [], guess: { means: "colour" } };

/** Keep a game together with its words. The server leaves out the `wording` of a classic game. */
export function worded(game, { wording = CLASSIC, briefing, rules }) {
  return { ...game, wording, briefing, rules };
}

export function gameName(game) {
  return game.title || game.name;
}

/** @param {import("messages").Spelling} spelling */
export function spell(game, value, spelling = {}) {
  const { means, items = [{}] } = spelling;
  if (Array.isArray(value)) {
    return `(${value.map((item, at) => spell(game, item, items[at % items.length])).join(", ")})`;
  }
  if (isColour(game, value, { means })) return game.colour_names[value];
  if (typeof value === "boolean" || (means === "truth" && [0, 1].includes(value))) {
    return value ? "yes" : "no";
  }
  return value === null ? "nothing" : (value.rawJSON ?? String(value));
}

export function isColour(game, value, { means }) {
  return means === "colour" && typeof value === "number" && value in game.colour_names;
}

export function hatName(game, hat) {
  return game.numbers ? spell(game, hat) : game.colour_names[hat];
}

export function guessName(game, guess) {
  return spell(game, guess, game.wording.guess);
}

/** The kinds of hat, as the wire has them. */
export function hatsOf(game) {
  return game.numbers ?? [...game.colour_names.keys()];
}

export function questionFor({ wording: { questions } }, seat) {
  return questions[seat % questions.length];
}

/** What a seat is told and its value, both in words. Undefined if the game tells nothing. */
export function telling(game, seat, value = null) {
  const told = game.wording.told[seat % game.wording.told.length];
  return told && { subject: told.subject, value: spell(game, value, told.spelling) };
}

export function unknownsInWords(game, unknowns = {}) {
  const named = Object.entries(unknowns).map(
    ([name, value]) => `${name} was ${spell(game, value)}`,
  );
  return named.join(", ");
}
