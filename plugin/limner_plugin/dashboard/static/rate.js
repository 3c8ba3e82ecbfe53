// The rating tab. It shows no reward, which would sway the rater.

import { $, el } from "./dom.js";
import { KEYS, history, inTurn, rate, undo } from "./ratings.js";
import { ask, pictureUrl, run, runNumber } from "./state.js";

let pile = { number: null };

const quoted = (path) => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

function draw() {
  const [card, next] = pile.cards;
  if ($("#easel").dataset.shows !== (card?.picture ?? "none")) {
    $("#easel").dataset.shows = card?.picture ?? "none";
    const nothing = el("p", { class: "quiet" }, "No unrated picture is left. New ones appear here as the run goes on.");
    $("#easel").replaceChildren(card ? el("img", { src: pictureUrl(card), alt: card.brief }) : nothing);
    if (next) new Image().src = pictureUrl(next);
  }
  const { rated, folder } = run();
  $("#rate-brief").textContent = card?.brief ?? "";
  $("#rate-counts").textContent = `${rated.love} love, ${rated.okay} okay, ${rated.nope} nope`;
  $("#rate-order").textContent = pile.ranked
    ? "The pictures that would teach the probe most come first."
    : "This run stored no embeddings, so the pictures come in random order.";
  $("#rate-order").hidden = !card;
  $("#rate-next").textContent = `limner fit ${quoted(folder)} --out probe.json\nlimner rescore ${quoted(folder)} --probe probe.json`;
  const recent = ({ card, rating }) =>
    el("span", { class: "card", "data-rated": rating }, el("img", { src: pictureUrl(card, true), alt: rating }));
  $("#rate-recent").replaceChildren(...history().slice(-10).reverse().map(recent));
  $("#undo").disabled = !history().length;
}

async function refill() {
  if (pile.number !== runNumber()) pile = { number: runNumber(), cards: [], skipped: [] };
  if (!pile.cards.length) Object.assign(pile, await ask("queue", { skipped: pile.skipped }));
  draw();
}

/** Run a job on the picture that was on the easel when the key was pressed, unless another has dealt with it. */
function onCurrent(job) {
  const seen = pile.cards?.[0];
  inTurn(async () => {
    if (!seen || seen !== pile.cards[0]) return;
    await job(seen);
    pile.cards.shift();
    await refill();
  });
}

const judge = (rating) => onCurrent((card) => rate(card, rating));

const skip = () => onCurrent((card) => pile.skipped.push(card.picture));

const back = () =>
  inTurn(async () => {
    const card = await undo();
    if (card) pile.cards = [card, ...pile.cards.filter(({ picture }) => picture !== card.picture)];
    draw();
  });

export const showRate = () => inTurn(refill);

export function rateKey(key) {
  if (KEYS[key]) judge(KEYS[key]);
  else if (key === "s") skip();
  else if (key === "u") back();
}

for (const button of document.querySelectorAll("#rate [data-rating]")) {
  button.addEventListener("click", () => judge(button.dataset.rating));
}
$("#skip").addEventListener("click", skip);
$("#undo").addEventListener("click", back);
