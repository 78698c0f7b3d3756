// A game's numbers may have 18 digits, which JavaScript would round. Those stay as they came.

export function parse(text) {
  return JSON.parse(text, /\d{16}/.test(text) ? exactly : undefined);
}

function exactly(_, value, context = null) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  // @ts-expect-error: it comes with `context`, and is newer than the checker
  return rounded && context ? JSON.rawJSON(context.source) : value;
}

export function same(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
