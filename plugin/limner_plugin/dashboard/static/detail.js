// One sample in full.

import { $, el, fixed, signed } from "./dom.js";
import { KEYS, inTurn, rate, undo } from "./ratings.js";
import { ask, pictureUrl, runNumber } from "./state.js";

const dialog = $("#detail");
let current = null;
let neighbour = null;

const part = (title, ...content) => el("section", {}, el("h2", {}, title), content);

const folded = (title, text, open) => text && el("details", { open }, el("summary", {}, title), el("pre", {}, text));

function terms({ terms, weights, notes, caps, gate }) {
  const names = Object.keys(terms).sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
  const line = (name) =>
    el(
      "tr",
      { class: name === gate ? "gate" : weights[name] ? "weighted" : null },
      el("th", {}, name),
      el("td", {}, el("progress", { value: terms[name] })),
      el("td", {}, fixed(terms[name], 3)),
      el("td", {}, weights[name] && `× ${fixed(weights[name])}` || ""),
      el("td", {}, name === gate && el("i", {}, "rejects"), name in caps && el("i", {}, `cap ${fixed(caps[name])}`), notes[name]),
    );
  return names.length > 0 && part("Terms", el("table", {}, names.map(line)));
}

function draw(found) {
  const { sample, score } = found;
  const verdict = ([key, rating]) =>
    el(
      "button",
      { "data-rating": rating, "aria-pressed": String(found.rating === rating), click: () => detailKey(key) },
      el("kbd", {}, key),
      ` ${rating[0].toUpperCase()}${rating.slice(1)}`,
    );
  const download = `api/runs/${runNumber()}/samples/${found.row}/download`;
  const timings = Object.entries(score.timings).filter(([stage]) => ["render", "total"].includes(stage));
  const facts = [found.task, sample.name, score.engine && `${score.engine} engine`, new Date(found.time * 1000).toLocaleString()];
  dialog.replaceChildren(
    el(
      "div",
      { class: "left" },
      found.picture ? el("img", { src: pictureUrl(found), alt: found.brief }) : el("p", { class: "blank" }, "No picture"),
      el(
        "div",
        { class: "verdicts" },
        found.picture && Object.entries(KEYS).map(verdict),
        found.code && el("a", { href: download, download: "", title: "An HTML file that repaints it" }, "Download"),
      ),
      el("p", { class: "quiet" }, [...facts, ...timings.map(([stage, t]) => `${stage} ${fixed(t)} s`)].filter(Boolean).join(" · ")),
      el("p", { class: "quiet" }, "← → next sample · U undo · Esc close"),
    ),
    el(
      "div",
      { class: "right", tabindex: "-1" },
      el(
        "div",
        { class: "headline" },
        el("span", {}, "Reward ", el("b", {}, fixed(found.reward, 3))),
        el("span", {}, "Advantage ", el("b", {}, signed(found.advantage))),
        el("i", { class: found.status }, found.status),
        el("button", { "aria-label": "Close", click: () => dialog.close() }, "✕"),
      ),
      el("h3", {}, el("b", {}, `Step ${found.step}`), found.style && el("i", {}, found.style), found.brief),
      score.reason && el("p", { class: "reason" }, score.reason),
      terms(score),
      score.repairs.length > 0 && part("Repairs", el("ul", {}, score.repairs.map((repair) => el("li", {}, repair)))),
      folded("Code", found.code, true),
      folded("Reply", sample.completion, !found.code),
      folded("Prompt", sample.prompt, false),
      folded("Label", JSON.stringify(sample.label, null, 2), false),
    ),
  );
}

async function show(row) {
  if (row === undefined) return;
  current = await ask(`samples/${row}`);
  draw(current);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".right").focus();
}

/** `beside(row, direction)` gives the row before or after one in the gallery. */
export function openDetail(row, beside) {
  neighbour = beside;
  return inTurn(() => show(row));
}

export function detailKey(key) {
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  if (!(direction || KEYS[key] || key === "u")) return;
  inTurn(async () => {
    if (KEYS[key] && current.picture) await rate(current, KEYS[key]);
    const undone = key === "u" ? await undo() : null;
    const row = direction ? await neighbour(current.row, direction) : (undone ?? current).row;
    if (dialog.open) await show(row);
  });
}

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
