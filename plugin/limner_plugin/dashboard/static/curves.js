// The curves beside the gallery, and the health tab.

import { chart, colour } from "./chart.js";
import { $, el } from "./dom.js";
import { address, go, known, run, runNumber } from "./state.js";

const METRICS = {
  group_spread: ["Reward spread", "within a group"],
  flat_groups: ["Groups with no spread"],
  sameness: ["Likeness across styles", "1 is one picture"],
  rejected: ["Rejected"],
  repaired: ["Repaired", "of those painted"],
  truncated: ["Truncated"],
  unscored: ["Unscored"],
};
const SIDE = { width: 280, height: 76 };
const WIDE = { width: 320, height: 150, fromZero: true };

const own = () => known.curves[runNumber()];

const pick = (step) => go({ tab: "", step });

/** One line for each run, the chosen run first. */
function across(kind, name, options) {
  const lines = known.curves.map((curves, index) => ({
    name: known.runs[index].name,
    colour: colour(index),
    points: curves[kind][name],
  }));
  lines.unshift(...lines.splice(runNumber(), 1));
  return lines[0].points && chart({ title: name, lines, pick, marked: Number(address().step ?? NaN), ...options });
}

const byWeight = () => Object.entries(run().weights).sort((a, b) => b[1] - a[1]);

const fill = (selector, nodes) => $(selector).replaceChildren(...nodes.filter(Boolean));

/** The gallery's filters that show the evidence for an alarm. */
function evidence({ kind, subject, last }) {
  const [gate, ...style] = subject.split("/");
  if (kind === "gate_bias") return { status: `gate ${gate}`, style: style.join("/") };
  if (["repaired", "truncated", "unscored"].includes(kind)) return { status: kind };
  return { step: last, term: subject };
}

function alarm(found, brief) {
  const steps = found.active ? `since step ${found.first}` : `steps ${found.first} to ${found.last}, now over`;
  const link = `#${new URLSearchParams({ run: runNumber(), ...evidence(found) })}`;
  return el(
    "div",
    { class: `alarm ${found.active ? "active" : ""}` },
    el("p", {}, el("strong", {}, found.message), " ", el("span", {}, steps)),
    el("p", {}, found.advice, " ", !brief && el("a", { href: link }, "See the samples")),
  );
}

export function showAlarmCount() {
  const active = own().alarms.filter((found) => found.active).length;
  $("#alarm-count").textContent = active;
  $("#alarm-count").hidden = !active;
}

export function showSideCurves() {
  const legend = known.runs.length > 1;
  const terms = byWeight().map(([name, weight]) =>
    across("terms", name, { ...SIDE, note: weight ? `weight ${weight.toFixed(2)}` : "no weight" }),
  );
  const reward = across("metrics", "reward_mean", { ...SIDE, height: 150, title: "Reward", fromZero: true, legend });
  fill("#side-curves", [reward, ...terms]);
  const active = own().alarms.filter((found) => found.active);
  const rest = active.length > 2 && el("a", { href: `#run=${runNumber()}&tab=health` }, `All ${active.length} alarms`);
  fill("#banner", [...active.slice(0, 2).map((found) => alarm(found, true)), rest]);
}

export function showHealth() {
  const calm = el("p", { class: "calm" }, "None. No term, gate or rate has shown a fault in this run.");
  fill("#alarms", own().alarms.length ? own().alarms.map((found) => alarm(found, false)) : [calm]);
  const lines = Object.entries(own().styles).map(([name, points], index) => ({ name, points, colour: colour(index) }));
  const legend = known.runs.length > 1;
  fill("#run-curves", [
    chart({ ...WIDE, title: "Reward by style", lines, pick, legend: true }),
    ...Object.entries(METRICS).map(([name, [title, note]]) => across("metrics", name, { ...WIDE, title, note, legend })),
  ]);
  fill("#spread-curves", byWeight().map(([name, weight]) => weight && across("spreads", name, { ...WIDE, legend })));
}
