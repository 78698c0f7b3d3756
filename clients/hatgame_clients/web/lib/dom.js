// Elements are built, never parsed, so no text can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return [children].flat(Infinity).filter((child) => child || child === 0);
}

export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A part of a screen that is rebuilt only when its facts change, so that a finger on its way to
 * a button finds the same button. Focus returns to the element with the same `data-key`.
 */
export function slot(tag = "div", attributes = {}) {
  const element = h(tag, attributes);
  let shown;
  element.show = (facts, build) => {
    const text = JSON.stringify(facts) ?? "";
    if (text === shown) return false;
    shown = text;
    const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
    element.replaceChildren(...nodes(facts ? build() : []));
    if (key) element.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
    return true;
  };
  return element;
}

/** Return a function that asks for `draw` once per frame, however often it is called. */
export function eachFrame(draw) {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  };
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

export function field(label, control, hint) {
  return h(
    "label",
    { class: "field" },
    h("span", {}, label),
    control,
    hint && h("small", {}, hint),
  );
}

export function tick(label, attributes = {}) {
  const box = h("input", { type: "checkbox", ...attributes });
  return Object.assign(h("label", { class: "tick" }, box, label), { box });
}

export function select(choices, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", {}, choices.map(option));
}

export function number(value, min, max, placeholder) {
  return h("input", { type: "number", inputmode: "numeric", value, min, max, placeholder });
}

/** A form that shows whatever `submit` throws, and cannot be sent twice at once. */
export function form(attributes, submit, ...children) {
  const error = h("p", { class: "error", role: "alert" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    error.textContent = "";
    try {
      await submit();
    } catch (refusal) {
      error.textContent = sentence(refusal.message);
    }
    busy = false;
  }
  return h("form", { ...attributes, onsubmit }, children, error);
}

export function problem(heading, message, ...actions) {
  const home = h("a", { class: "button", href: "#" }, "Back to the start");
  return h(
    "section",
    { class: "card narrow stack" },
    h("h1", {}, heading),
    h("p", { role: "alert" }, sentence(message)),
    h("div", { class: "row" }, actions, home),
  );
}

export function announce(text) {
  const announcer = document.getElementById("announcer");
  announcer.append(h("p", {}, text));
  while (announcer.childElementCount > 3) announcer.firstChild.remove();
}

export function title(text) {
  document.title = text ? `${text} · hatgame` : "hatgame";
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
