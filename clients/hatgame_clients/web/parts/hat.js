// A hat differs from the others by its colour, its pattern, and its name or number.

import { h, svg } from "../lib/dom.js";
import { breadth } from "../lib/fit.js";
import { guessName, hatName, isColour } from "../lib/wording.js";

const LIGHT = {
  white: "#ffffff",
  yellow: "#ffdd3c",
  orange: "#ff9a2e",
  pink: "#ffa8cd",
  violet: "#cf9bff",
  grey: "#b4b4bc",
  gray: "#b4b4bc",
  silver: "#d3d3da",
  gold: "#dfb53a",
  lime: "#aee84f",
  cyan: "#63dff0",
  cream: "#f7ecc6",
};
const DARK = {
  red: "#d12b2b",
  blue: "#1f62d8",
  green: "#187d3a",
  indigo: "#4428a6",
  black: "#17171c",
  brown: "#7d4b22",
  teal: "#00776c",
  navy: "#172b63",
  olive: "#67670f",
  purple: "#82229f",
  maroon: "#74142f",
};
const KNOWN = new Map(Object.entries({ ...LIGHT, ...DARK }));

const OUTLINE =
  "M17 4h30q4 0 3.6 4L47 40h11q4 0 4 4c0 6-14 9-30 9S2 50 2 44q0-4 4-4h11L13.4 8Q13 4 17 4z";
const FACE = "M32 5a12 12 0 1 0 .01 0zM10 53c0-14 10-20 22-20s22 6 22 20z";
const LONGEST_LABEL = 12;
const PATTERNS = [
  "", // plain
  "M-2 2l4-4M0 8l8-8M6 10l4-4", // slanting
  "M3.5 4h1M4 3.5v1", // dotted
  "M0 4h8", // level
  "M0 0l8 8M0 8l8-8", // crossed
  "M4 0v8", // upright
  "M0 6l4-4 4 4", // zigzag
  "M0 4h8M4 0v8", // checked
];

function paint(names, colour) {
  const name = names[colour].toLowerCase();
  const fill = KNOWN.get(name) ?? `hsl(${(colour * 137.5 + 200) % 360} 55% 78%)`;
  return { fill, ink: Object.hasOwn(DARK, name) ? "#ffffff" : "#17171c" };
}

/**
 * Draw a hat as the wire has it, or "own" for one's own, "hidden" for one out of sight, or "none".
 * In a game with no hats, draw the player. A colour is `named`, unless its number is needed.
 */
export function hat(game, worn, { named = false } = {}) {
  const names = game.colour_names;
  const picture = (kind, ...parts) =>
    svg("svg", { class: ["hat", kind], viewBox: "0 0 64 56", "aria-hidden": "true" }, parts);
  const shape = (fill) => svg("path", { class: "outline", d: OUTLINE, fill });
  if (!names.length) return picture("bare", svg("path", { class: "outline", d: FACE }));
  if (worn === "none") return picture(worn, shape());
  if (worn === "own" || worn === "hidden") return picture(worn, shape(), label("?", 30));
  const colour = game.numbers ? names.indexOf(hatName(game, worn)) : worn;
  const { fill, ink } = paint(names, colour);
  const number = game.numbers ? names[colour] : game.briefing?.sums && String(colour);
  const text = number || (named && names[colour].length <= LONGEST_LABEL && names[colour]);
  const size = text && Math.min(number ? 26 : 15, 92 / text.length);
  const [width, height] = [text && 0.62 * size * text.length + 7, size + 3];
  const band = { x: 32 - width / 2, y: 24 - height / 2, width, height, rx: 7, fill };
  const written = text && [svg("rect", band), label(text, size, ink)];
  const tag = svg("g", { class: number ? "number" : "name" }, written);
  return picture("worn", shape(fill), shape(pattern(colour, ink)), tag);
}

function label(text, size, fill) {
  return svg("text", { x: 32, y: 24 + 0.35 * size, "font-size": size, fill }, text);
}

/** A call, in its colour if it has one. Where there is no room for words, a sign stands for it. */
export function chip(game, { call, forfeit = false }) {
  const draw = (words, sign, attributes) =>
    h(
      "span",
      { "--breadth": breadth(words, words.length > 12), ...attributes },
      h("b", { class: "sign", "aria-hidden": "true" }, sign),
      h("bdi", {}, words),
    );
  if (forfeit) return draw("too late", "!", { class: "chip forfeit" });
  if (call === null) return draw("pass", "–", { class: "chip pass" });
  const name = guessName(game, call);
  if (!isColour(game, call, game.wording.guess)) return draw(name, name, { class: "chip" });
  const { fill, ink } = paint(game.colour_names, call);
  const style = { class: "chip", "--fill": fill, "--on-fill": ink };
  return game.briefing.sums
    ? draw(`${name} ${call}`, call, style)
    : draw(name, [...name][0], style);
}

const defs = svg("defs");
document.body.append(svg("svg", { class: "patterns", "aria-hidden": "true" }, defs));

function pattern(colour, ink) {
  const index = colour % PATTERNS.length;
  const id = `pattern-${index}-${ink.slice(1)}`;
  if (!document.getElementById(id)) {
    const size = { width: 8, height: 8, patternUnits: "userSpaceOnUse" };
    const lines = svg("path", { class: "weave", d: PATTERNS[index] || null, stroke: ink });
    defs.append(svg("pattern", { id, ...size }, lines));
  }
  return `url(#${id})`;
}
