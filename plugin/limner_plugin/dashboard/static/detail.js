// One sample in full. It is open exactly while the address names it.

import { $, el, fixed, folded, signed } from "./dom.js";
import { colourParts, outlineControls, picture, toggleOutlines } from "./picture.js";
import { KEYS, enqueue, rate, undoOrClear } from "./ratings.js";
import { scoreSections } from "./score.js";
import { address, ask, downloadUrl, go, report, run } from "./state.js";
import { turnColumns } from "./turns.js";

const dialog = $("#detail");
/** The sample in the dialog, or null. */
let current = null;

function ratingButton(found, [key, rating]) {
  return el(
    "button",
    { "data-rating": rating, "aria-pressed": String(found.rating === rating), click: () => detailKey(key) },
    el("kbd", {}, key),
    ` ${rating[0].toUpperCase()}${rating.slice(1)}`,
  );
}

const heading = (found) =>
  el("h3", {}, el("b", {}, `Step ${found.step}`), found.labels.map((label) => el("i", {}, label)), found.brief);

const ratingButtons = (found) =>
  found.picture && [
    ...Object.entries(KEYS).map((entry) => ratingButton(found, entry)),
    el("button", { disabled: !found.rating, title: "Clear the rating", click: () => detailKey("delete") }, "Clear"),
  ];

function facts({ task, sample, score, time }) {
  const timings = Object.entries(score.timings).filter(([stage]) => ["render", "total"].includes(stage));
  const about = [task, sample.name, score.engine && `${score.engine} engine`, new Date(time * 1000).toLocaleString()];
  return [
    el("p", { class: "facts" }, [...about, ...timings.map(([stage, t]) => `${stage} ${fixed(t)} s`)].filter(Boolean).join(" · ")),
    el("p", { class: "facts" }, "← → next sample · U undo its rating · Esc close"),
  ];
}

const request = ({ sample }) => [folded("Prompt", sample.prompt), folded("Label", JSON.stringify(sample.label, null, 2))];

function singleTurn(found) {
  const download = { href: downloadUrl(found), download: "", title: "A file that draws it again" };
  const png = { href: downloadUrl(found, { png: 1 }), download: "", title: "The picture that was scored" };
  const left = el(
    "div",
    { class: "left" },
    picture(found, found.brief),
    el("div", { class: "verdicts" }, ratingButtons(found), found.code !== null && el("a", download, "Download"), found.picture && el("a", png, "PNG")),
    outlineControls([found.score]),
    facts(found),
  );
  const right = el(
    "div",
    { class: "right", tabindex: "-1" },
    heading(found),
    scoreSections(found.score),
    folded("Code", found.code, true),
    folded("Reply", found.sample.completion, !found.code),
    request(found),
  );
  return el("div", { class: "body" }, left, right);
}

function episode(found) {
  const paidLast = found.reward === null || found.reward === found.turnRewards.at(-1);
  return el(
    "div",
    { class: "episode", tabindex: "-1" },
    heading(found),
    el(
      "div",
      { class: "verdicts" },
      found.picture && el("span", { class: "quiet" }, "The last picture:"),
      ratingButtons(found),
      outlineControls(found.turns.map((turn) => turn.score)),
    ),
    !paidLast && el("p", { class: "explanation" }, "The episode is paid a weighted mean of its turns' rewards."),
    turnColumns(found),
    request(found),
    facts(found),
  );
}

function draw(found) {
  colourParts([found.score, ...found.turns.map((turn) => turn.score)]);
  dialog.replaceChildren(
    el(
      "div",
      { class: "headline" },
      el("span", {}, "Reward ", el("b", {}, fixed(found.reward, 3))),
      el("span", {}, "Advantage ", el("b", {}, signed(found.advantage))),
      el("i", { class: found.status }, found.status),
      el("button", { "aria-label": "Close", click: close }, "✕"),
    ),
    found.turns.length ? episode(found) : singleTurn(found),
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[tabindex]").focus({ preventScroll: true });
}

/** Make the dialog show what the address names. `refresh` fetches an open sample again. */
async function follow(refresh) {
  const id = address().sample;
  if (id === current?.id && !refresh) return;
  const found = id ? await ask(`sample?${new URLSearchParams({ id })}`) : null;
  if (id !== address().sample) return;
  report("sample", id && !found && run().progress === null && `This run has no sample “${id}”.`);
  current = found;
  if (found) draw(found);
  else dialog.close();
}

export const showDetail = () => enqueue(() => follow(false));

export const openDetail = (id) => go({ sample: id }, { state: { openedFromGallery: true } });

/** Closing undoes the opening, so that Back does not lead through every sample that was looked at. */
function close() {
  dialog.close();
  if (history.state?.openedFromGallery) history.back();
  else go({}, { replace: true });
}

/** `neighbour(id, direction)` gives the id before or after one in the gallery. */
export function detailKey(key, neighbour) {
  if (key === "o") toggleOutlines();
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  if (!(direction || KEYS[key] || key === "u" || key === "delete")) return;
  enqueue(async () => {
    if (!current) return;
    if (KEYS[key] && current.picture) await rate(current, KEYS[key]);
    if (key === "u") await undoOrClear(current);
    if (key === "delete" && current.rating) await rate(current, null);
    const id = direction ? await neighbour(current.id, direction) : current.id;
    if (!id || !dialog.open) return;
    go({ sample: id }, { replace: true, state: history.state });
    await follow(true);
  });
}

dialog.addEventListener("click", (event) => event.target === dialog && close());
dialog.addEventListener("cancel", close);
