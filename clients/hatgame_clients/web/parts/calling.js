// The buttons with which a player calls.

import { button, field, form, h, slot } from "../lib/dom.js";
import { same } from "../lib/json.js";
import { guessName, hatsOf, isColour, spell } from "../lib/wording.js";
import { hat } from "./hat.js";

const MOST_BUTTONS = 30;
const MOST_FOUND = 12;
const MOST_HATS_ON_A_BUTTON = 3;

/** The second half of a double tap must not land on whatever has just replaced its button. */
export function once(action) {
  return (event) => event.detail > 1 || action();
}

export function callButtons(game, seat, heard, call) {
  const made = game.repeats === false ? heard.map(([, guess]) => guess) : [];
  const values = game.choices ?? hatsOf(game).slice(0, game.seat_colours[seat]);
  const guesses = values.map((value) => ({
    value,
    name: guessName(game, value),
    taken: made.some((guess) => same(guess, value)),
  }));
  const draw = (guess) => guessButton(game, guess, call);
  const pass =
    game.may_pass &&
    button(
      "Pass",
      once(() => call(null)),
      { class: "call pass" },
    );
  if (guesses.length > MOST_BUTTONS) return search(game, guesses, draw, pass, call);

  const byDigit = guesses.every(({ value }) => /^\d$/.test(JSON.stringify(value)));
  function onkeydown({ key, repeat, ctrlKey, metaKey, altKey }) {
    if (repeat || ctrlKey || metaKey || altKey) return;
    const guess = byDigit && guesses.find(({ value, taken }) => !taken && String(value) === key);
    if (guess) call(guess.value);
    else if (key.toLowerCase() === "p" && game.may_pass) call(null);
  }
  return group(guesses.length > 4, { tabindex: -1, onkeydown }, guesses.map(draw), pass);
}

function group(many, attributes, ...buttons) {
  const labelled = { role: "group", "aria-label": "Your call", ...attributes };
  return h("div", { class: ["calls", many && "many"], ...labelled }, buttons);
}

function guessButton(game, { value, name, taken }, call) {
  const { guess } = game.wording;
  const parts = Array.isArray(value) ? value : [value];
  const spelling = (at) => guess.items?.[at % guess.items.length] ?? guess;
  const drawn =
    parts.length <= MOST_HATS_ON_A_BUTTON &&
    parts.length > 0 &&
    parts.every((part, at) => isColour(game, part, spelling(at)));
  const onclick = once(() => call(value));
  return h(
    "button",
    { type: "button", class: ["call", !drawn && "wordy"], disabled: taken, onclick },
    drawn &&
      h(
        "span",
        { class: "worn-together" },
        parts.map((part) => hat(game, part)),
      ),
    h("bdi", {}, name),
    taken && h("small", {}, " taken"),
  );
}

/** Among too many guesses to show, type a little to bring up the buttons of those that fit. */
function search(game, guesses, draw, pass, call) {
  const wordsIn = (text) => text.toLowerCase().match(/[^\s,:()[\]]+/g) ?? [];
  const index = guesses.map((guess) => ({
    guess,
    // A colour is found by its number too.
    spellings: [guess.name, spell(game, guess.value)].map(wordsIn),
  }));
  const numeric = guesses.every(({ name }) => /^\d+$/.test(name));
  const input = h("input", {
    inputmode: numeric ? "numeric" : "text",
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: `From ${guesses[0].name} to ${guesses.at(-1).name}`,
    oninput: show,
  });
  const found = slot();

  function matches() {
    const typed = wordsIn(input.value);
    const where = (fits) =>
      index.filter(({ spellings }) => spellings.some(fits)).map(({ guess }) => guess);
    const exact = where((words) => same(words, typed));
    const begun = where((words) => typed.every((start, at) => words[at]?.startsWith(start)));
    const inside = where((words) => typed.every((start) => words.some((w) => w.startsWith(start))));
    return { exact, all: [...new Set([...exact, ...begun, ...inside])] };
  }

  function show() {
    const { all } = matches();
    const rest = all.length - MOST_FOUND;
    const note = rest > 0 ? `And ${rest.toLocaleString("en")} more: type to find yours.` : "";
    found.show([input.value], () => [
      group(true, {}, all.slice(0, MOST_FOUND).map(draw)),
      h("p", { class: "counts quiet" }, all.length ? note : "No guess fits that."),
    ]);
  }

  function submit() {
    const [guess, rival] = matches().exact;
    if (!guess || rival) throw new Error("type a whole guess, or press its button");
    if (guess.taken) throw new Error(`${guess.name} has been guessed already`);
    call(guess.value);
  }

  show();
  const send = h("button", { class: "primary" }, "Call");
  const typing = h("div", { class: "inline" }, field("Your guess", input), send, pass);
  return form({ class: "search" }, submit, typing, found);
}
