// Building elements. Strings only ever become text nodes, so model output cannot become markup.

export const $ = (selector) => document.querySelector(selector);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

/** An HTML element. An attribute whose value is a function is a listener for the event of that name. */
export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Text under a heading that unfolds it. Nothing if there is no text. */
export const folded = (title, text, open) => text && el("details", { open }, el("summary", {}, title), el("pre", {}, text));

/** A legend's dot, or a ring if `hollow`. */
export const swatch = (colour, hollow) =>
  svg("svg", { viewBox: "0 0 8 8" }, svg("circle", { cx: 4, cy: 4, r: 3.2, stroke: colour, "stroke-width": 1.5, fill: hollow ? "none" : colour }));

export const fixed = (value, digits = 2) => (value === null || value === undefined ? "–" : value.toFixed(digits));

export const signed = (value) => (value === null ? "–" : (value < -0.005 ? "−" : "+") + Math.abs(value).toFixed(2));

export const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Replace a select's [value, text] choices, unless they are the same: that would close it while it is open. */
export function setChoices(select, choices, value) {
  if (value && !choices.some(([choice]) => choice === value)) choices = [...choices, [value, value]];
  const key = JSON.stringify(choices);
  if (select.dataset.choices !== key) {
    select.dataset.choices = key;
    select.replaceChildren(...choices.map(([choice, text]) => el("option", { value: choice }, text)));
  }
  select.value = value;
}
