// What the page shows lives in the address's fragment, so that Back, reload and bookmarks work.

import { $ } from "./dom.js";

/** The server's latest summary of each run, and its curves. */
export const known = { runs: [], curves: [] };

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function go(changes) {
  const entries = Object.entries({ ...address(), ...changes }).filter(([, value]) => value !== "");
  location.hash = new URLSearchParams(entries).toString();
}

export const runNumber = () => (known.runs[Number(address().run)] ? Number(address().run) : 0);

export const run = () => known.runs[runNumber()];

export const pictureUrl = (card, small) => `api/runs/${runNumber()}/${card.picture}${small ? "?small=1" : ""}`;

/** Ask the server about one run, or send it `body`. */
export async function ask(path, body, number = runNumber()) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path ? `api/runs/${number}/${path}` : "api/runs", body ? post : {});
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const problems = new Map();

/** Show a problem until its source reports none. */
export function report(source, problem) {
  if (problem) problems.set(source, problem);
  else problems.delete(source);
  $("#problem").textContent = [...problems.values()].join(" ");
  $("#problem").hidden = problems.size === 0;
}
