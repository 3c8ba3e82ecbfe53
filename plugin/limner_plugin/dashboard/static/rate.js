// The rating tab. A question is one card, or two to choose between. No reward is shown, since it would sway the rater.

import { $, count, el } from "./dom.js";
import { KEYS, answers, choose, enqueue, noteSkip, rate, undo } from "./ratings.js";
import { address, ask, go, pictureUrl, run, runNumber } from "./state.js";

let queue = { key: null };

const asksPairs = () => address().rate === "pairs";

const given = () => answers(asksPairs() ? 2 : 1);

const nameOf = (cards) => cards.map((card) => card.picture).join(" ");

const quoted = (path) => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

/** The second half of a double click would fall on a picture that nobody has seen. */
const singleClick = (key) => ({ detail }) => detail < 2 && rateKey(key);

function drawPictures([cards = [], next = []]) {
  const name = nameOf(cards) || "none";
  if ($("#rate-picture").dataset.shows === name) return;
  $("#rate-picture").dataset.shows = name;
  const nothing = el("p", { class: "quiet" }, "Nothing is left to rate. New pictures appear here as the run goes on.");
  const image = (card, at) => el("img", { src: pictureUrl(card), alt: card.brief, click: asksPairs() && singleClick(String(at + 1)) });
  $("#rate-picture").replaceChildren(...(cards.length ? cards.map(image) : [nothing]));
  for (const card of next) new Image().src = pictureUrl(card);
}

function draw() {
  $("#rate").classList.toggle("pairs", asksPairs());
  for (const button of document.querySelectorAll("[data-mode]")) {
    button.setAttribute("aria-current", Boolean(button.dataset.mode) === asksPairs());
  }
  drawPictures(queue.questions);
  const card = queue.questions[0]?.[0];
  const { rated, pairs, folder } = run();
  $("#rate-brief").textContent = card?.brief ?? "";
  $("#rate-counts").textContent = asksPairs() ? count(pairs, "pair") : `${rated.love} love, ${rated.okay} okay, ${rated.nope} nope`;
  $("#rate-order").textContent = queue.ranked
    ? "The pictures that would teach the probe most come first."
    : "This run stored no embeddings, so the pictures come in random order.";
  $("#rate-order").hidden = !card || asksPairs();
  $("#rate-next").textContent = `limner fit ${quoted(folder)} --out probe.json\nlimner rescore ${quoted(folder)} --probe probe.json`;
  const recent = ({ cards, rating }) =>
    el("span", { class: "card", "data-rated": rating }, el("img", { src: pictureUrl(cards[0], true), alt: rating }));
  $("#rate-recent").replaceChildren(...given().filter(({ rating }) => rating).slice(-10).reverse().map(recent));
  $("#undo").disabled = !given().length;
}

async function refill() {
  const key = `${runNumber()} ${asksPairs()}`;
  if (queue.key !== key) queue = { key, questions: [], skipped: [] };
  const fetchWithout = async (skipped) => Object.assign(queue, await ask("queue", { skipped, pairs: asksPairs() }), { skipped });
  const wasRatedElsewhere = run().ratingsRevision > queue.revision;
  if (!queue.questions.length || wasRatedElsewhere) await fetchWithout(queue.skipped);
  // When nothing else is left, the skipped ones come round again.
  if (!queue.questions.length && queue.skipped.length) await fetchWithout([]);
  draw();
}

/** Run a job on the question that was shown when the key was pressed, unless an earlier key press has removed it. */
function onCurrent(job) {
  const seen = queue.questions?.[0];
  enqueue(async () => {
    if (!seen || seen !== queue.questions[0]) return;
    await job(seen);
    queue.revision = run().ratingsRevision;
    queue.questions.shift();
    await refill();
  });
}

function skip(cards) {
  queue.skipped.push(nameOf(cards));
  noteSkip(cards);
}

async function back() {
  const last = given().at(-1);
  if (!last) return;
  await undo(last);
  const name = nameOf(last.cards);
  queue.revision = run().ratingsRevision;
  queue.skipped = queue.skipped.filter((skipped) => skipped !== name);
  // A picture that has its earlier rating back is not asked about.
  queue.questions = [...(last.before ? [] : [last.cards]), ...queue.questions.filter((cards) => nameOf(cards) !== name)];
  draw();
}

export const showRate = () => enqueue(refill);

export function rateKey(key) {
  const position = { 1: 0, 2: 1, arrowleft: 0, arrowright: 1 }[key];
  if (key === "s") onCurrent(skip);
  else if (key === "u") enqueue(back);
  else if (asksPairs() && position !== undefined) onCurrent((cards) => choose(cards, position));
  else if (!asksPairs() && KEYS[key]) onCurrent(([card]) => rate(card, KEYS[key]));
}

for (const button of document.querySelectorAll("#rate [data-key]")) button.addEventListener("click", singleClick(button.dataset.key));
for (const button of document.querySelectorAll("[data-mode]")) button.addEventListener("click", () => go({ rate: button.dataset.mode }));
