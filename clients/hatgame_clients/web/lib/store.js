// What this browser remembers. Where storage is forbidden, it lasts until a reload.

const spare = new Map();
const prefix = `hatgame ${location.pathname} `;

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(prefix + key)) ?? spare.get(key) ?? null;
  } catch {
    return spare.get(key) ?? null;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
    spare.delete(key);
  } catch {
    spare.set(key, value);
  }
}
