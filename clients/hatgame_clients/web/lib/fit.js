// Fill a box whose size the screen decides, however many things must go in it.

const layouts = new WeakMap();
const observer = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    if (!target.isConnected) observer.unobserve(target);
    else if (contentRect.width) layouts.get(target)(contentRect.width, contentRect.height);
  }
});

/** Call `layout(width, height)` before the box is painted, and whenever its size changes. */
export function measured(box, layout) {
  box.classList.add("measured");
  layouts.set(box, layout);
  observer.observe(box);
  return box;
}

/** Find the columns that give the widest cells of a shape. `aspect` is width over height. */
export function bestGrid(count, aspect, width, height, choices = null) {
  const grids = (choices ?? Array.from({ length: count || 1 }, (_, n) => n + 1)).map((columns) => ({
    columns,
    cell: width / columns,
    unit: Math.min(width / columns, (aspect * height) / Math.ceil((count || 1) / columns)),
  }));
  return grids.reduce((best, grid) => (grid.unit > best.unit ? grid : best));
}

export function setGrid(box, { columns, unit, cell = unit }) {
  box.style.setProperty("--cell", `${cell}px`);
  box.style.setProperty("--columns", columns);
  box.style.setProperty("--unit", `${unit}px`);
}

/** Lay a box's children out as large as they will go. Their styles scale with `--unit`. */
export function fitted(box, aspect) {
  return measured(box, (width, height) =>
    setGrid(box, bestGrid(box.childElementCount, aspect, width, height)),
  );
}

/** Make a box's text smaller until all of it shows. */
export function shrunk(box) {
  return measured(box, () => {
    for (let size = 1; size > 0.4; size *= 0.94) {
      box.style.fontSize = `${size}em`;
      if (box.scrollHeight <= box.clientHeight) break;
    }
  });
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "bold 100px system-ui, sans-serif";
const LONGEST_WORD = 9;

/** How many ems wide a text is in bold: on one line or, if it `wraps`, on the best two. */
export function breadth(text, wraps = false) {
  const width = (words) => ruler.measureText(words.join("").trim()).width / 100 || 1;
  const words = text.match(/[^\s-]*[\s-]?/g);
  if (!wraps) return width(words);
  const splits = words.map((_, at) => Math.max(width(words.slice(0, at)), width(words.slice(at))));
  return Math.min(...splits, Math.max(LONGEST_WORD, width(words) / 2 + 1));
}
