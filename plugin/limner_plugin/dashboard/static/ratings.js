// Saving ratings, and taking them back.

import { ask, known, report, runNumber } from "./state.js";

export const KEYS = { 1: "love", 2: "okay", 3: "nope" };

const done = [];
let lastJob = Promise.resolve();

/** Run jobs one after another, so that quick key presses are saved in the order in which they came. */
export function enqueue(job) {
  const result = lastJob.then(job);
  lastJob = result.catch(() => {});
  return result;
}

async function save(number, picture, rating) {
  const { before } = await ask("ratings", { picture, rating }, number).catch((error) => {
    report("rating", `The last rating was not saved: ${error.message}`);
    throw error;
  });
  report("rating", null);
  for (const card of document.querySelectorAll(`[data-picture="${CSS.escape(picture)}"]`)) {
    if (rating) card.dataset.rated = rating;
    else delete card.dataset.rated;
  }
  const counts = known.runs[number].rated;
  if (before) counts[before] -= 1;
  if (rating) counts[rating] += 1;
  return before;
}

export async function rate(card, rating) {
  const number = runNumber();
  done.push({ number, card, rating, before: await save(number, card.picture, rating) });
}

/** Remember a skipped picture, so that Undo brings it back. */
export const noteSkip = (card) => done.push({ number: runNumber(), card, rating: null });

/** The chosen run's ratings and skips since the page was opened, oldest first. */
export const givenRatings = () => done.filter(({ number }) => number === runNumber());

/** Restore the rating before the last one, and give its card. */
export async function undo() {
  const last = givenRatings().at(-1);
  if (!last) return null;
  if (last.rating) await save(last.number, last.card.picture, last.before);
  done.splice(done.indexOf(last), 1);
  return last.card;
}

/** For an open sample. One that was rated before the page was opened is cleared, and is then the card given. */
export async function undoOrClear(card) {
  if (!card.rating || givenRatings().some((given) => given.card.picture === card.picture)) return undo();
  await save(runNumber(), card.picture, null);
  return card;
}
