// Builds the page. Text is always text: only `typeset` takes markup, and only the server's.

export const byId = id => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
  return fill(made, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(child => child || child === 0));
  return element;
}

export function typeset(html, className = "") {
  const made = Object.assign(make("div", {className}), {innerHTML: html});
  for (const link of made.querySelectorAll("a")) link.target = "_blank";
  return made;
}

export const row = (...children) => make("div", {className: "row"}, ...children);
export const aside = (...children) => make("span", {className: "aside"}, ...children);
export const notice = (...children) => make("div", {className: "notice"}, ...children);
export const figure = value => String(Math.round(value * 1000) / 1000).replace("-", "−");

export function button(label, onclick, key = "", properties = {}) {
  return make("button", {type: "button", onclick, ...properties}, key && [make("kbd", {}, key), " "], label);
}

export function table(headings, rows) {
  const line = (tag, cells) => make("tr", {}, cells.map(cell => make(tag, {}, cell)));
  return make("table", {}, make("thead", {}, line("th", headings)), make("tbody", {}, rows.map(cells => line("td", cells))));
}

// A message stays until it is closed or replaced. `news` needs no answer, and goes by itself.
export function say(name, message, ...choices) {
  const old = [...byId("alerts").children].find(each => each.dataset.name === name);
  old?.remove();
  if (!message) return;
  const close = button("Close", () => shown.remove());
  const shown = make("div", {className: name, "data-name": name}, make("span", {}, message), choices.length ? choices : close);
  byId("alerts").append(shown);
  if (name === "news") setTimeout(() => shown.remove(), 6000);
}

export function showDialog(title, ...children) {
  const dialog = byId("dialog");
  fill(dialog, row(make("h1", {className: "grow"}, title), button("Close", () => dialog.close(), "Esc")), ...children);
  if (!dialog.open) dialog.showModal();
  dialog.focus();  // and not its first button, which Space would press
  return dialog;
}

export const address = place => `#${new URLSearchParams(place)}`;
export const link = (label, place) => make("a", {href: address(place)}, label);

// For a handler that asks the server something: its failure is shown, and never silent.
export const reporting = handler => async (...given) => {
  try {
    say("problem", "");
    return await handler(...given);
  } catch (problem) {
    say("problem", problem.message);
  }
};
