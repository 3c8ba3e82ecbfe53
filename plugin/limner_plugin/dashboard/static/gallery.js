// The strip, the filters and the pictures.

import { openDetail } from "./detail.js";
import { $, count, el, fixed, percent, setChoices, signed } from "./dom.js";
import { KEYS } from "./ratings.js";
import { LABEL, address, ask, followPrompt, go, goToStep, isLabelKey, pictureUrl, run, runNumber } from "./state.js";

const FILTERS = ["words", "step", "until", "status", "term", "low", "high", "order", "ascending"];
const STATUSES = ["ok", "rejected", "unscored"];
const RATINGS = Object.values(KEYS);
const form = $("#filters");

/** What is on the page. It is replaced whole when the query changes, which marks replies to the old one as stale. */
let shown = { key: null, cards: [] };
let stripKey = null;

const isAboutPrompts = (key) => ["words", "follow"].includes(key) || isLabelKey(key);

/** The [key, value] of each filter that is set. */
const filters = () => Object.entries(address()).filter(([key]) => FILTERS.includes(key) || isAboutPrompts(key));

const asParameter = ([key, value]) => (isLabelKey(key) ? ["label", `${key.slice(LABEL.length)}=${value}`] : [key, value]);

const isGrouped = () => (address().order ?? "step") === "step";

function tile(card) {
  const { term } = address();
  const direction = card.advantage > 0.005 ? "up" : card.advantage < -0.005 ? "down" : "";
  const tags = [card.gate ? `gate: ${card.gate}` : card.status !== "ok" && card.status, ...card.marks].filter(Boolean);
  if (!isGrouped()) tags.push(...card.labels.filter((label) => label !== card.category));
  return el(
    "button",
    {
      class: `card ${card.status}${card.labels.includes("replaced") ? " replaced" : ""}`,
      "data-row": card.row,
      "data-picture": card.picture,
      "data-rated": card.rating,
      click: () => openDetail(card.id),
    },
    card.picture
      ? el("img", { src: pictureUrl(card, true), loading: "lazy", alt: card.brief })
      : el("span", { class: "words" }, card.text),
    el("span", { class: "tags" }, tags.map((tag) => el("i", {}, tag))),
    el(
      "span",
      { class: "figures" },
      el("b", { title: "Reward" }, fixed(card.reward, 3)),
      el("span", { class: direction, title: "Advantage" }, signed(card.advantage)),
    ),
    card.turnRewards.length > 1 &&
      el("span", { class: "figures quiet", title: "Each turn's reward" }, el("span", {}, card.turnRewards.map((reward) => fixed(reward)).join(" → "))),
    term && el("span", { class: "figures quiet" }, el("span", {}, term), el("span", {}, fixed(card.terms[term], 3))),
    !isGrouped() && el("span", { class: "figures quiet" }, el("span", {}, `step ${card.step}`), el("span", {}, card.category)),
  );
}

function heading(card) {
  const follow = { class: "follow", title: "This prompt at every step", click: () => followPrompt(card.id) };
  return el(
    "div",
    { class: "heading" },
    el("h3", {}, el("b", {}, `Step ${card.step}`), card.labels.map((label) => el("i", {}, label)), card.brief),
    !address().follow && el("button", follow, "Follow"),
  );
}

function showStepFigures(figures) {
  $("#step-figures").hidden = !figures;
  if (!figures) return;
  const { step, samples, reward_mean: reward, group_spread: spread, rejected } = figures;
  const words = `: ${count(samples, "sample")}, mean reward ${fixed(reward, 3)}, spread ${fixed(spread, 3)}, ${percent(rejected)} rejected`;
  $("#step-figures").replaceChildren(el("b", {}, `Step ${step}`), words);
}

function append(cards) {
  const grouped = isGrouped();
  for (const card of cards) {
    const previous = shown.cards.at(-1);
    if (!previous || (grouped && previous.group !== card.group)) {
      $("#cards").append(el("section", { class: "group" }, grouped && heading(card), el("div", { class: "tiles" })));
    }
    $("#cards").lastChild.lastChild.append(tile(card));
    shown.cards.push(card);
  }
}

/** Fetch the next page of a listing, or its first. */
function extend(listing) {
  listing.pending ??= (async () => {
    const paging = listing.next ? { offset: listing.next, among: listing.among } : {};
    const page = await ask(`samples?${new URLSearchParams([...filters().map(asParameter), ...Object.entries(paging)])}`);
    if (listing !== shown) return;
    if (!listing.cards.length) {
      const empty = run().samples ? "No sample matches these filters." : "No samples yet. They appear here as they are scored.";
      $("#cards").replaceChildren(...(page.total ? [] : [el("p", { class: "quiet" }, empty)]));
    }
    Object.assign(listing, { next: page.next, among: page.among });
    append(page.cards);
    showStepFigures(page.step);
    $("#total").textContent = count(page.total, "sample");
    $("#more").hidden = page.next === null;
  })().finally(() => (listing.pending = null));
  return listing.pending;
}

/** The id of the sample before or after one in the listing, if there is any. */
export async function neighbour(id, direction) {
  const at = shown.cards.findIndex((card) => card.id === id);
  if (at < 0) return null;
  if (at + direction === shown.cards.length && shown.next) await extend(shown);
  return shown.cards[at + direction]?.id;
}

/** A menu for each label field that varies in the run, or that the address names. */
function showLabelFilters() {
  const chosen = address();
  const values = new Map(Object.entries(run().labels).map(([field, list]) => [LABEL + field, list]));
  const keys = [...new Set([...values.keys(), ...Object.keys(chosen).filter(isLabelKey)])];
  const holder = $("#label-filters");
  if (holder.dataset.keys !== JSON.stringify(keys)) {
    holder.dataset.keys = JSON.stringify(keys);
    holder.replaceChildren(...keys.map((name) => el("label", {}, `${name.slice(LABEL.length)} `, el("select", { name }))));
  }
  for (const select of holder.querySelectorAll("select")) {
    const choices = (values.get(select.name) ?? []).map((value) => [value, value]);
    setChoices(select, [["", "all"], ...choices], chosen[select.name] ?? "");
  }
}

function showFilters() {
  showLabelFilters();
  const { groupBy, tags, weights } = run();
  const chosen = address();
  const choices = {
    status: [["", "all"], ...[...STATUSES, ...tags, ...RATINGS].map((tag) => [tag, tag])],
    term: [["", "reward"], ...Object.keys(weights).map((name) => [name, name])],
  };
  for (const name of FILTERS) {
    const field = form.elements[name];
    const value = chosen[name] ?? "";
    // What someone is typing stays, until the address itself changes.
    const typing = field === document.activeElement && value === field.dataset.inAddress;
    if (choices[name]) setChoices(field, choices[name], value);
    else if (field.type === "checkbox") field.checked = Boolean(value);
    else if (!typing) field.value = value;
    field.dataset.inAddress = value;
  }
  Object.assign($("option[value=category]"), { textContent: groupBy.join(", "), hidden: !groupBy.length });
  $("#report").href = `api/runs/${runNumber()}/report?${new URLSearchParams(filters().map(asParameter))}`;
  $("#unfollow").hidden = !chosen.follow;
  $("#clear").hidden = !filters().length;
}

async function showStrip() {
  const prompts = filters().filter(([key]) => isAboutPrompts(key));
  const key = JSON.stringify([runNumber(), prompts, run().revision]);
  if (key === stripKey) return;
  stripKey = key;
  const cards = await ask(`strip?${new URLSearchParams(prompts.map(asParameter))}`);
  if (key !== stripKey) return;
  $("#over-time").hidden = cards.length < 2;
  const isOnePrompt = address().follow && cards.length;
  $("#strip-of").textContent = isOnePrompt ? `of “${cards[0].brief}”` : `of ${prompts.length ? "the matching" : "all"} prompts`;
  const frame = (card) =>
    el(
      "button",
      { class: "card", title: `Show step ${card.step}. ${card.brief}`, click: () => goToStep(card.step, Object.fromEntries(prompts)) },
      el("img", { src: pictureUrl(card, true), alt: `The median picture of step ${card.step}` }),
      el("span", { class: "figures" }, el("span", { class: "quiet" }, `#${card.step}`), el("b", {}, fixed(card.reward))),
    );
  $("#strip").replaceChildren(...cards.map(frame));
}

/** Scroll up to the first sample if it is above the window. Otherwise the page stays where it is. */
function scrollToListing() {
  const above = $("#listing-start").getBoundingClientRect().top - $("header").offsetHeight;
  if ($("#cards").getBoundingClientRect().top < $("header").offsetHeight) scrollBy(0, above);
}

/** New samples replace the listing only while nobody is reading further down it. */
export async function showGallery(force = false) {
  showFilters();
  const key = JSON.stringify([runNumber(), run().resumes, filters().sort()]);
  // A listing by rating waits until the open sample closes, so that the arrow keys still lead through it.
  const ratings = RATINGS.includes(address().status) && !address().sample ? run().ratingsRevision : shown.ratings;
  const fresh = run().samples - (shown.among ?? run().samples);
  const idle = scrollY < 40 && !$("#detail").open;
  const reload = force || key !== shown.key || ratings !== shown.ratings || (fresh > 0 && idle);
  $("#fresh").hidden = reload || fresh <= 0;
  $("#fresh").textContent = `Show ${count(fresh, "new sample")}`;
  if (reload) {
    scrollToListing();
    shown = { key, ratings, cards: [] };
  }
  try {
    await Promise.all([showStrip(), reload && extend(shown)]);
  } catch (error) {
    shown.key = stripKey = null;
    throw error;
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  if (target.type === "checkbox") go({ [target.name]: target.checked ? "1" : "" });
  else if (target.reportValidity()) go({ [target.name]: target.value && target.type === "number" ? target.valueAsNumber : target.value });
});
$("#clear").addEventListener("click", () => go(Object.fromEntries(filters().map(([key]) => [key, ""]))));
$("#unfollow").addEventListener("click", () => go({ follow: "" }));
$("#fresh").addEventListener("click", () => showGallery(true));
$("#more").addEventListener("click", () => extend(shown));
new IntersectionObserver(([more]) => more.isIntersecting && extend(shown), { rootMargin: "300px" }).observe($("#more"));
