// The strip, the filters and the pictures.

import { openDetail } from "./detail.js";
import { $, count, el, fixed, setChoices, signed } from "./dom.js";
import { address, ask, go, pictureUrl, run, runNumber } from "./state.js";

const FILTERS = ["step", "style", "status", "term", "low", "high", "order", "ascending"];
const STATUSES = ["ok", "rejected", "unscored"];
const form = $("#filters");

/** What is on the page. It is replaced whole when the query changes, which marks replies to the old one as stale. */
let shown = { key: null, cards: [] };
let stripKey = null;

const filters = () => Object.fromEntries(FILTERS.map((name) => [name, address()[name]]).filter(([, value]) => value));

function tile(card) {
  const { term, order } = address();
  const lean = card.advantage > 0.005 ? "up" : card.advantage < -0.005 ? "down" : "";
  const tags = [card.gate ? `gate: ${card.gate}` : card.status !== "ok" && card.status, ...card.marks].filter(Boolean);
  return el(
    "button",
    {
      class: `card ${card.status}`,
      "data-row": card.row,
      "data-picture": card.picture,
      "data-rated": card.rating,
      click: () => openDetail(card.row, neighbour),
    },
    card.picture
      ? el("img", { src: pictureUrl(card, true), loading: "lazy", alt: card.brief })
      : el("span", { class: "words" }, card.text),
    el("span", { class: "tags" }, tags.map((tag) => el("i", {}, tag))),
    el(
      "span",
      { class: "figures" },
      el("b", { title: "Reward" }, fixed(card.reward, 3)),
      el("span", { class: lean, title: "Advantage" }, signed(card.advantage)),
    ),
    term && el("span", { class: "figures quiet" }, el("span", {}, term), el("span", {}, fixed(card.terms[term], 3))),
    order && el("span", { class: "figures quiet" }, el("span", {}, `step ${card.step}`), el("span", {}, card.style)),
  );
}

function append(cards) {
  const grouped = !address().order;
  for (const card of cards) {
    const previous = shown.cards.at(-1);
    if (!previous || (grouped && previous.group !== card.group)) {
      const heading = [el("b", {}, `Step ${card.step}`), card.style && el("i", {}, card.style), card.brief];
      $("#cards").append(el("section", { class: "group" }, grouped && el("h3", {}, heading), el("div")));
    }
    $("#cards").lastChild.lastChild.append(tile(card));
    shown.cards.push(card);
  }
}

/** Fetch the next page of a listing, or its first. */
function extend(listing) {
  listing.pending ??= (async () => {
    const paging = listing.next ? { offset: listing.next, among: listing.among } : {};
    const page = await ask(`samples?${new URLSearchParams({ ...filters(), ...paging })}`);
    if (listing !== shown) return;
    if (!listing.cards.length) {
      const empty = run().samples ? "No sample matches these filters." : "No samples yet. They appear here as they are scored.";
      $("#cards").replaceChildren(...(page.total ? [] : [el("p", { class: "quiet" }, empty)]));
    }
    Object.assign(listing, { next: page.next, among: page.among });
    append(page.cards);
    $("#total").textContent = count(page.total, "sample");
    $("#more").hidden = page.next === null;
  })().finally(() => (listing.pending = null));
  return listing.pending;
}

async function neighbour(row, direction) {
  const at = shown.cards.findIndex((card) => card.row === row) + direction;
  if (at === shown.cards.length && shown.next) await extend(shown);
  return shown.cards[at]?.row;
}

function showFilters() {
  const { styles, tags, weights } = run();
  const chosen = address();
  const marks = Object.keys(tags).filter((tag) => !STATUSES.includes(tag)).sort();
  const choices = {
    style: [["", "all"], ...styles.map((style) => [style, style])],
    status: [["", "all"], ...[...STATUSES, ...marks, "love", "okay", "nope"].map((tag) => [tag, tag])],
    term: [["", "reward"], ...Object.keys(weights).map((name) => [name, name])],
  };
  for (const name of FILTERS) {
    const field = form.elements[name];
    if (choices[name]) setChoices(field, choices[name], chosen[name] ?? "");
    else if (field.type === "checkbox") field.checked = Boolean(chosen[name]);
    else if (field !== document.activeElement || field.tagName === "SELECT") field.value = chosen[name] ?? "";
  }
  $("#clear").hidden = !Object.keys(filters()).length;
}

async function showStrip() {
  const style = address().style ?? "";
  const key = JSON.stringify([runNumber(), style, run().samples]);
  if (key === stripKey) return;
  stripKey = key;
  const cards = await ask(`strip?${new URLSearchParams({ style })}`);
  if (key !== stripKey) return;
  $("#over-time").hidden = cards.length < 2;
  const frame = (card) =>
    el(
      "button",
      { class: "card", title: `Show step ${card.step}`, click: () => go({ step: card.step }) },
      el("img", { src: pictureUrl(card, true), alt: `The median picture of step ${card.step}` }),
      el("span", { class: "figures" }, el("span", { class: "quiet" }, `#${card.step}`), el("b", {}, fixed(card.reward))),
    );
  $("#strip").replaceChildren(...cards.map(frame));
}

/** New samples replace the listing only while nobody is reading further down it. */
export async function showGallery(force = false) {
  showFilters();
  const key = JSON.stringify([runNumber(), filters()]);
  const fresh = run().samples - (shown.among ?? run().samples);
  const idle = scrollY < 40 && !$("#detail").open;
  const reload = force || key !== shown.key || (fresh > 0 && idle);
  $("#fresh").hidden = reload || fresh <= 0;
  $("#fresh").textContent = `Show ${count(fresh, "new sample")}`;
  if (reload) {
    scrollTo(0, 0);
    shown = { key, cards: [] };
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
  else if (target.reportValidity()) go({ [target.name]: target.value });
});
$("#clear").addEventListener("click", () => go(Object.fromEntries(FILTERS.map((name) => [name, ""]))));
$("#fresh").addEventListener("click", () => showGallery(true));
$("#more").addEventListener("click", () => extend(shown));
new IntersectionObserver(([more]) => more.isIntersecting && extend(shown), { rootMargin: "300px" }).observe($("#more"));
