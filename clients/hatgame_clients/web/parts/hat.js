// A hat differs from the others by its colour, its pattern and the number on it.

import { h, svg } from "../lib/dom.js";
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
};
const KNOWN = new Map([
  ...Object.entries(LIGHT).map(([name, fill]) => [name, { fill, ink: "#17171c" }]),
  ...Object.entries(DARK).map(([name, fill]) => [name, { fill, ink: "#ffffff" }]),
]);

const OUTLINE =
  "M17 4h30q4 0 3.6 4L47 40h11q4 0 4 4c0 6-14 9-30 9S2 50 2 44q0-4 4-4h11L13.4 8Q13 4 17 4z";
const CLOTH =
  "M32 5C19 5 14 14 12 27S6 45 4 50q7 5 14 1 7 5 14 1 7 4 14-1 7 4 14-1c-2-5-6-10-8-23S45 5 32 5z";
const FACE = "M32 5a12 12 0 1 0 .01 0zM10 53c0-14 10-20 22-20s22 6 22 20z";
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
  const known = KNOWN.get(names[colour].toLowerCase());
  return known ?? { fill: `hsl(${(colour * 137.5 + 200) % 360} 55% 78%)`, ink: "#17171c" };
}

/**
 * Draw a hat as the wire has it, or "own" for one's own, "covered" for one out of sight, or
 * "none". In a game with no hats, draw the player.
 */
export function hat(game, worn) {
  const names = game.colour_names;
  const picture = (kind, ...parts) =>
    svg("svg", { class: ["hat", kind], viewBox: "0 0 64 56", "aria-hidden": "true" }, parts);
  const shape = (fill) => svg("path", { class: "outline", d: OUTLINE, fill });
  const label = (text, fill) => svg("text", { x: 32, y: 33, fill }, text);
  if (!names.length) return picture("bare", svg("path", { class: "outline", d: FACE }));
  if (worn === "own") return picture("own", shape(), label("?"));
  if (worn === "none") return picture("none", shape());
  if (worn === "covered") {
    const folds = svg("path", { class: "folds", d: "M24 16q-4 14-6 35M40 16q4 14 6 35M32 20v32" });
    return picture("covered", svg("path", { class: "outline", d: CLOTH }), folds);
  }
  const colour = game.numbers ? names.indexOf(hatName(game, worn)) : worn;
  const number = game.numbers ? names[colour] : String(colour);
  const { fill, ink } = paint(names, colour);
  const patch = svg("ellipse", { cx: 32, cy: 24, rx: number.length > 1 ? 15 : 11, ry: 13, fill });
  const kind = ["worn", number.length > 1 && "long", number.length > 2 && "longer"];
  const parts = [shape(fill), shape(pattern(colour, ink)), patch];
  const written = label(fitsOnAHat(number) ? number : "…", ink);
  return picture(kind.filter(Boolean).join(" "), ...parts, written);
}

export function fitsOnAHat(number) {
  return number.length <= 3;
}

/** A call in a few letters, in its colour if it has one. Null is a pass. */
export function chip(game, call, { forfeit = false } = {}) {
  if (forfeit || call === null) {
    const [word, sign] = forfeit ? ["forfeit", "!"] : ["pass", "–"];
    return h(
      "span",
      { class: ["chip", word] },
      h("b", { class: "sign" }, sign),
      h("bdi", {}, word),
    );
  }
  const name = guessName(game, call);
  if (!isColour(game, call, game.wording.guess)) {
    return h("span", { class: "chip wordy" }, h("b", {}, name));
  }
  const { fill, ink } = paint(game.colour_names, call);
  const style = { class: "chip", "--fill": fill, "--on-fill": ink };
  return h("span", style, h("b", {}, call), " ", h("bdi", {}, name));
}

export function callInWords(game, { call, forfeit }) {
  if (forfeit) return "forfeited";
  return call === null ? "passed" : `said ${guessName(game, call)}`;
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
