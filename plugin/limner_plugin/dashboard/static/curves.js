// The curves beside the gallery, and the health tab.

import { chart } from "./chart.js";
import { runColour, categoryColour } from "./colours.js";
import { $, count, el, fixed, percent } from "./dom.js";
import { LABEL, address, goToStep, known, run, runNumber } from "./state.js";

const METRICS = {
  rejected: ["Rejected"],
  group_spread: ["Reward spread", "within a group"],
  flat_groups: ["Groups with no spread"],
  sameness: ["Similarity across categories", "1 is one picture"],
  repaired: ["Repaired", "of those drawn"],
  truncated: ["Truncated"],
  unscored: ["Unscored"],
  first_turn_reward: ["First turn's reward"],
  last_turn_reward: ["Last turn's reward"],
  unchanged: ["Unchanged copies", "of last turns"],
  revision_gain: ["Gain from revising", "if the first turn drew"],
};
const SIDE = { width: 280, height: 76 };
const WIDE = { width: 320, height: 150, fromZero: true };

const own = () => known.curves[runNumber()];

const markedStep = () => Number(address().step ?? NaN);

/** A run's line for its training samples, and a dashed one for its evaluations. */
function linesOf(number, kind, name) {
  const curves = known.curves[number];
  const shared = { colour: runColour(number) };
  const [runName, chosen] = [known.runs[number].name, { run: number || "" }];
  return [
    { ...shared, ...curves, name: runName, points: curves[kind][name], pick: (step) => goToStep(step, chosen) },
    {
      ...shared,
      ...curves.evaluation,
      name: `${runName}, evaluation`,
      points: curves.evaluation[kind][name],
      dashed: true,
      pick: (step) => goToStep(step, { ...chosen, status: "evaluation" }),
    },
  ].filter((line) => line.points);
}

/** A chart of one figure in every run, the chosen run first. It has a legend if there are several lines. */
function compare(kind, name, options) {
  const chosen = linesOf(runNumber(), kind, name);
  const lines = [...chosen, ...known.runs.flatMap((_, number) => (number === runNumber() ? [] : linesOf(number, kind, name)))];
  return chosen.length > 0 && chart({ title: name, lines, marked: markedStep(), legend: lines.length > 1, ...options });
}

const byWeight = () => Object.entries(run().weights).sort((a, b) => b[1] - a[1]);

const fill = (selector, nodes) => $(selector).replaceChildren(...nodes.filter(Boolean));

const link = (filters, text) => el("a", { href: `#${new URLSearchParams({ run: runNumber(), ...filters })}` }, text);

/** The gallery's filters that show the evidence for an alarm. */
function evidence({ kind, subject, category, first, last }) {
  const steps = { step: first, until: last };
  if (kind === "gate_bias") return { ...steps, status: `gate ${subject.split("/")[0]}`, [LABEL + category[0]]: category[1] };
  if (["rejected", "repaired", "truncated", "unscored"].includes(kind)) return { ...steps, status: kind };
  return subject in run().weights ? { ...steps, term: subject } : steps;
}

/** Text in backticks is a command or a setting. */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

function alarm(found, brief) {
  const steps = found.active ? `raised at step ${found.first}` : `steps ${found.first} to ${found.last}, now over`;
  const when = found.earlierTimes ? `${steps}, after ${count(found.earlierTimes, "earlier time")}` : steps;
  return el(
    "div",
    { class: `alarm ${found.active ? (found.is_harmful ? "active" : "mild") : ""}` },
    el("p", {}, el("strong", {}, found.message), " ", !own().isEvaluation && el("span", {}, when)),
    el("p", {}, withCode(found.advice), " ", !brief && link(evidence(found), "See the samples")),
  );
}

const harmful = () => own().alarms.filter((found) => found.active && found.is_harmful);

export function showAlarmCount() {
  $("#alarm-count").textContent = harmful().length;
  $("#alarm-count").hidden = !harmful().length;
}

const role = (name, weight) =>
  [weight && `weight ${weight.toFixed(2)}`, run().conditions.includes(name) && "condition"].filter(Boolean).join(", ") || "no weight";

export function showSideCurves() {
  const terms = byWeight().map(([name, weight]) =>
    compare("terms", name, { ...SIDE, legend: false, note: role(name, weight) }),
  );
  const reward = compare("metrics", "reward_mean", { ...SIDE, height: 150, title: "Reward", fromZero: true });
  fill("#side-curves", [reward, ...terms]);
  const active = harmful();
  const rest = active.length > 2 && link({ tab: "health" }, `All ${active.length} alarms`);
  fill("#banner", [...active.slice(0, 2).map((found) => alarm(found, true)), rest]);
}

function summary() {
  const { samples, reward_mean: reward = null, rejected, unscored } = own().recent;
  const figures = { Samples: samples.toLocaleString("en"), "Mean reward": fixed(reward, 3), Rejected: percent(rejected), Unscored: percent(unscored) };
  return samples ? Object.entries(figures).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))) : [];
}

function rejections() {
  const row = (found) =>
    el(
      "tr",
      {},
      el("th", {}, link({ status: found.tag }, found.reason)),
      [percent(found.recentShare), percent(found.share), count(found.samples, "sample"), found.example].map((text) => el("td", {}, text)),
    );
  const headings = ["Reason", "Latest steps", "Whole run", "", "Commonest message"].map((text) => el("th", {}, text));
  return own().rejections.length
    ? el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, own().rejections.map(row)))
    : el("p", { class: own().tooFew ? "quiet" : "calm" }, run().samples ? "No sample was rejected." : "No samples yet.");
}

/** A chart with a line for each value of a field that a task groups by. */
function rewardBy(field) {
  const { averaged, categories } = own();
  const lines = Object.entries(categories)
    .filter(([name]) => name.startsWith(`${field}=`))
    .map(([name, points], index) => ({ name: name.slice(field.length + 1), points, averaged, colour: categoryColour(index), pick: goToStep }));
  return chart({ ...WIDE, title: `Reward by ${field}`, lines, marked: markedStep(), legend: true });
}

export function showHealth() {
  const { alarms, recent, tooFew, isEvaluation } = own();
  const calm = tooFew
    ? el("p", { class: "quiet" }, `${count(recent.samples, "sample")}: too few to tell.`)
    : el("p", { class: "calm" }, "None. No term, gate or rate has shown a fault in this run.");
  fill("#alarms", alarms.length ? alarms.map((found) => alarm(found, false)) : [calm]);
  const latest = `The latest steps: ${recent.steps[0]} to ${recent.steps.at(-1)}`;
  $("#summary-steps").textContent = !recent.samples ? "" : isEvaluation ? "The evaluation" : latest;
  fill("#summary", summary());
  fill("#rejections", [rejections()]);
  fill("#run-curves", [
    compare("metrics", "reward_mean", { ...WIDE, title: "Reward" }),
    ...run().groupBy.map(rewardBy),
    ...Object.entries(METRICS).map(([name, [title, note]]) => compare("metrics", name, { ...WIDE, title, note })),
  ]);
  fill("#spread-curves", byWeight().map(([name, weight]) => (weight || run().conditions.includes(name)) && compare("spreads", name, WIDE)));
}
