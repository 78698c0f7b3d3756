// The buttons with which a player calls.

import { field, form, h, slot } from "../lib/dom.js";
import { same } from "../lib/json.js";
import { guessName, hatsOf, isColour, spell } from "../lib/wording.js";
import { hat } from "./hat.js";

const MOST_BUTTONS = 30;
const MOST_FOUND = 12;
const MOST_HATS_ON_A_BUTTON = 3;

/** Return the buttons, with `pressKey` for the page's key presses. */
export function callButtons(game, seat, heard, call, disabled) {
  const made = game.repeats === false ? heard.map(([, guess]) => guess) : [];
  const values = game.choices ?? hatsOf(game).slice(0, game.seat_colours[seat]);
  const guesses = values.map((value) => ({
    value,
    name: guessName(game, value),
    taken: made.some((guess) => same(guess, value)),
  }));
  const draw = (guess, key) => guessButton(game, guess, key, call, disabled);
  const passing = { type: "button", class: "call wordy", disabled, onclick: () => call(null) };
  const pass = game.may_pass && h("button", passing, "Pass", keyHint("p"));
  if (guesses.length > MOST_BUTTONS) return search(game, guesses, draw, pass, call);

  const initials = guesses.map(({ name }) => name[0].toLowerCase());
  const distinct = new Set([...initials, game.may_pass && "p"]).size > initials.length;
  const byLetter = distinct && !game.briefing.sums && initials.every((each) => /[a-z]/.test(each));
  const buttons = guesses.map((guess, at) => draw(guess, byLetter && initials[at]));
  /** @type {Map<string, HTMLButtonElement>} */
  const keys = new Map(
    /** @type {any} */ ([
      ...guesses.map(({ value }, at) => [JSON.stringify(value), buttons[at]]),
      ...(byLetter ? initials.map((initial, at) => [initial, buttons[at]]) : []),
      ...(pass ? [["p", pass]] : []),
    ]),
  );
  const element = group(guesses.length > 4, { tabindex: -1 }, buttons, pass);
  return Object.assign(element, { pressKey: keyboard(keys) });
}

/** A number that may be the start of a longer one is only picked out, for Enter to press. */
function keyboard(buttons) {
  let typed = "";
  const begun = (text) => [...buttons.keys()].filter((keys) => keys.startsWith(text));
  return ({ key, repeat, ctrlKey, metaKey, altKey, target }) => {
    const busy =
      document.querySelector("dialog") || (target.matches?.("input") && target.offsetParent);
    if (repeat || ctrlKey || metaKey || altKey || busy || !/^[\w-]$/.test(key)) return;
    typed = (begun(typed + key).length ? typed + key : key).toLowerCase();
    if (begun(typed).length > 1) buttons.get(typed)?.focus();
    else buttons.get(typed)?.click();
  };
}

function keyHint(key) {
  return key && h("kbd", { "aria-hidden": "true" }, key);
}

function group(many, attributes, ...buttons) {
  const labelled = { role: "group", "aria-label": "Your call", ...attributes };
  return h("div", { class: ["calls", many && "many"], ...labelled }, buttons);
}

function guessButton(game, { value, name, taken }, key, call, disabled) {
  const { guess } = game.wording;
  const parts = Array.isArray(value) ? value : [value];
  const spelling = (at) => guess.items?.[at % guess.items.length] ?? guess;
  const drawn =
    parts.length <= MOST_HATS_ON_A_BUTTON &&
    parts.length > 0 &&
    parts.every((part, at) => isColour(game, part, spelling(at)));
  const hats = drawn && parts.map((part) => hat(game, part));
  const kinds = ["call", !drawn && "wordy", taken && "taken"];
  const title = drawn && game.briefing.sums && `Counts ${value}`;
  return h(
    "button",
    {
      type: "button",
      class: kinds,
      title,
      disabled: taken || disabled,
      onclick: () => call(value),
    },
    hats && h("span", { class: "worn-together" }, hats),
    h("bdi", {}, name),
    taken && h("small", {}, " taken"),
    keyHint(key),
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
      group(
        true,
        {},
        all.slice(0, MOST_FOUND).map((guess) => draw(guess)),
      ),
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
  return Object.assign(form({ class: "search" }, submit, typing, found), { pressKey: null });
}
