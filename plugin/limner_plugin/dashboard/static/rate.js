// The rating tab. It shows no reward, which would sway the rater.

import { $, el } from "./dom.js";
import { KEYS, enqueue, givenRatings, noteSkip, rate, undo } from "./ratings.js";
import { ask, pictureUrl, run, runNumber } from "./state.js";

let queue = { number: null };

const quoted = (path) => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

function draw() {
  const [card, next] = queue.cards;
  if ($("#rate-picture").dataset.shows !== (card?.picture ?? "none")) {
    $("#rate-picture").dataset.shows = card?.picture ?? "none";
    const nothing = el("p", { class: "quiet" }, "No unrated picture is left. New ones appear here as the run goes on.");
    $("#rate-picture").replaceChildren(card ? el("img", { src: pictureUrl(card), alt: card.brief }) : nothing);
    if (next) new Image().src = pictureUrl(next);
  }
  const { rated, folder } = run();
  $("#rate-brief").textContent = card?.brief ?? "";
  $("#rate-counts").textContent = `${rated.love} love, ${rated.okay} okay, ${rated.nope} nope`;
  $("#rate-order").textContent = queue.ranked
    ? "The pictures that would teach the probe most come first."
    : "This run stored no embeddings, so the pictures come in random order.";
  $("#rate-order").hidden = !card;
  $("#rate-next").textContent = `limner fit ${quoted(folder)} --out probe.json\nlimner rescore ${quoted(folder)} --probe probe.json`;
  const recent = ({ card, rating }) =>
    el("span", { class: "card", "data-rated": rating }, el("img", { src: pictureUrl(card, true), alt: rating }));
  $("#rate-recent").replaceChildren(...givenRatings().filter(({ rating }) => rating).slice(-10).reverse().map(recent));
  $("#undo").disabled = !givenRatings().length;
}

async function refill() {
  if (queue.number !== runNumber()) queue = { number: runNumber(), cards: [], skipped: [] };
  if (!queue.cards.length) Object.assign(queue, await ask("queue", { skipped: queue.skipped }));
  // When nothing else is left, the skipped pictures come round again.
  if (!queue.cards.length && queue.skipped.length) Object.assign(queue, await ask("queue", { skipped: [] }), { skipped: [] });
  draw();
}

/** Run a job on the picture that was shown when the key was pressed, unless an earlier key press has removed it. */
function onCurrent(job) {
  const seen = queue.cards?.[0];
  enqueue(async () => {
    if (!seen || seen !== queue.cards[0]) return;
    await job(seen);
    queue.cards.shift();
    await refill();
  });
}

const rateCurrent = (rating) => onCurrent((card) => rate(card, rating));

const skip = () =>
  onCurrent((card) => {
    queue.skipped.push(card.picture);
    noteSkip(card);
  });

const back = () =>
  enqueue(async () => {
    const card = await undo();
    queue.skipped = queue.skipped.filter((picture) => picture !== card?.picture);
    if (card) queue.cards = [card, ...queue.cards.filter(({ picture }) => picture !== card.picture)];
    draw();
  });

export const showRate = () => enqueue(refill);

export function rateKey(key) {
  if (KEYS[key]) rateCurrent(KEYS[key]);
  else if (key === "s") skip();
  else if (key === "u") back();
}

/** The second half of a double click would fall on a picture that nobody has seen. */
const onSingleClick = (button, job) => button.addEventListener("click", ({ detail }) => detail < 2 && job());

for (const button of document.querySelectorAll("#rate [data-rating]")) {
  onSingleClick(button, () => rateCurrent(button.dataset.rating));
}
onSingleClick($("#skip"), skip);
$("#undo").addEventListener("click", back);
