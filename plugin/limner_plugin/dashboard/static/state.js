// What the page shows lives in the address's fragment, so that Back, reload and bookmarks work.

import { $ } from "./dom.js";

/** The server's latest summary of each run, and its curves. */
export const known = { runs: [], curves: [] };

const ORDERS = [...$("[name=order]").options].map((option) => option.value).filter(Boolean);
const NUMBER = [(text) => /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text), "a number"];
const WHOLE = [(text) => /^-?\d{1,15}$/.test(text), "a whole number"];
/** For each key whose value can be wrong: a test, and what the value must be. */
const RULES = new Map([
  ["run", [(text) => /^\d+$/.test(text) && Number(text) < (known.runs.length || Infinity), "the number of an open run, counted from 0"]],
  ["step", WHOLE],
  ["until", WHOLE],
  ["low", NUMBER],
  ["high", NUMBER],
  ["order", [(text) => ["step", ...ORDERS].includes(text), `one of ${ORDERS.join(", ")}`]],
  ["rate", [(text) => text === "pairs", "pairs"]],
  ["ascending", [(text) => text === "1", "1"]],
]);

/** A filter on a field of the label is `label.FIELD=VALUE` in the address. */
export const LABEL = "label.";
export const isLabelKey = (key) => key.startsWith(LABEL);

const entries = () => [...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value !== "");

const isValid = ([key, value]) => !RULES.has(key) || RULES.get(key)[0](value);

/** The address's keys and values, without those that are not valid. */
export const address = () => Object.fromEntries(entries().filter(isValid));

/** A sentence for each value that `address` leaves out. */
export const addressProblems = () =>
  entries()
    .filter((entry) => !isValid(entry))
    .map(([key, value]) => `“${key}=${value}” in the address is ignored: it must be ${RULES.get(key)[1]}.`)
    .join(" ");

/** Change some keys of the address; "" removes one. An open sample closes unless `changes` names one. */
export function go(changes, { replace = false, state = null } = {}) {
  const kept = Object.entries({ ...address(), sample: "", ...changes }).filter(([, value]) => value !== "");
  const fragment = new URLSearchParams(kept).toString();
  if (fragment === location.hash.slice(1)) return;
  // Assigning an empty fragment to `location` would scroll to the top.
  history[replace ? "replaceState" : "pushState"](state, "", fragment ? `#${fragment}` : location.pathname);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Show every sample of a step, whatever filters were set. `changes` are applied on top. */
export function goToStep(step, changes) {
  const filters = ["until", "status", "low", "high", "words", "follow", ...Object.keys(address()).filter(isLabelKey)];
  go({ ...Object.fromEntries(filters.map((key) => [key, ""])), tab: "", step, ...changes });
  // In a narrow window the curves and the strip push the samples out of sight.
  const start = $("#listing-start");
  if (start.getBoundingClientRect().top > innerHeight / 2) start.scrollIntoView();
}

/** Show the samples of every step that answer the same prompt as this one. */
export function followPrompt(id) {
  goToStep("", { follow: id });
  scrollTo(0, 0);
}

export const runNumber = () => Number(address().run ?? 0);

export const run = () => known.runs[runNumber()];

export const pictureUrl = (card, small) => `api/runs/${runNumber()}/${card.picture}${small ? "?small=1" : ""}`;

export const downloadUrl = (card, options = {}) => `api/runs/${runNumber()}/samples/${card.row}/download?${new URLSearchParams(options)}`;

/** Ask the server about one run, or send it `body`. */
export async function ask(path, body, number = runNumber()) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path ? `api/runs/${number}/${path}` : "api/runs", body ? post : {});
  if (response.ok) return response.json();
  const text = await response.text();
  if (!response.headers.get("Content-Type")?.includes("json")) throw new Error(text);
  const { detail } = JSON.parse(text);
  throw new Error(Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}.`).join(" ") : detail);
}

const problems = new Map();

/** Show a problem until its source reports none. */
export function report(source, problem) {
  if (problem) problems.set(source, problem);
  else problems.delete(source);
  $("#problem").textContent = [...problems.values()].join(" ");
  $("#problem").hidden = problems.size === 0;
}
