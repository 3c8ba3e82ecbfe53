// Saving ratings and choices, and taking them back.

import { ask, known, report, runNumber } from "./state.js";

export const KEYS = { 1: "love", 2: "okay", 3: "nope" };

/** What Undo can take back. Each has the run's `number`, the `cards` that were asked about, and `revert`. */
const done = [];
let lastJob = Promise.resolve();

/** Run jobs one after another, so that quick key presses are saved in the order in which they came. */
export function enqueue(job) {
  const result = lastJob.then(job);
  lastJob = result.catch(() => {});
  return result;
}

async function post(number, path, body) {
  const reply = await ask(path, body, number).catch((error) => {
    report("rating", `The last rating was not saved: ${error.message}`);
    throw error;
  });
  report("rating", null);
  known.runs[number].ratingsRevision = reply.revision;
  return reply;
}

async function save(number, picture, rating) {
  const { before } = await post(number, "ratings", { picture, rating });
  for (const card of document.querySelectorAll(`[data-picture="${CSS.escape(picture)}"]`)) {
    if (rating) card.dataset.rated = rating;
    else delete card.dataset.rated;
  }
  const counts = known.runs[number].rated;
  if (before) counts[before] -= 1;
  if (rating) counts[rating] += 1;
  return before;
}

/** A rating of null clears it. */
export async function rate(card, rating) {
  const number = runNumber();
  const before = await save(number, card.picture, rating);
  done.push({ number, cards: [card], rating, before, revert: () => save(number, card.picture, before) });
}

/** Choose one of two cards, by its position. */
export async function choose(cards, position) {
  const number = runNumber();
  const store = async (withdrawn) => {
    const { pairs } = await post(number, "choices", { chosen: cards[position].id, rejected: cards[1 - position].id, withdrawn });
    known.runs[number].pairs = pairs;
  };
  await store(false);
  done.push({ number, cards, revert: () => store(true) });
}

/** Remember a skipped question, so that Undo brings it back. */
export const noteSkip = (cards) => done.push({ number: runNumber(), cards });

/** The chosen run's answers and skips since the page was opened, oldest first: those about one card, or about two. */
export const answers = (size) => done.filter(({ number, cards }) => number === runNumber() && cards.length === size);

export async function undo(answer) {
  await answer.revert?.();
  done.splice(done.indexOf(answer), 1);
}

/** Take back this card's last rating, or clear the one that it had before the page was opened. */
export async function undoOrClear(card) {
  const last = answers(1).findLast(({ cards, revert }) => revert && cards[0].picture === card.picture);
  if (last) await undo(last);
  else if (card.rating) await save(runNumber(), card.picture, null);
}
