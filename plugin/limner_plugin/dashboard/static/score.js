// Why a sample earned its reward: its terms, its repairs, and a sentence that leads from them to the reward.

import { count, el, fixed } from "./dom.js";

const section = (title, ...content) => el("section", {}, el("h2", {}, title), content);

function explanation({ reward, terms, weights, caps, gate, repairs, partial }) {
  if (gate) {
    const words = ` rejected this sample and set its reward to ${fixed(reward, 3)}. The other terms do not count.`;
    return ["The gate ", el("b", {}, gate), words];
  }
  if (reward === null || !Object.keys(weights).length) return null;
  const sum = Object.entries(weights).reduce((total, [name, weight]) => total + weight * (terms[name] ?? 0), 0);
  const [lowestCap] = Object.entries(caps).sort((a, b) => a[1] - b[1]);
  const costs = [repairs.length > 0 && count(repairs.length, "repair"), partial && "stopping part-way"].filter(Boolean);
  const top = lowestCap ? `the cap of ${fixed(lowestCap[1])} set by ${lowestCap[0]}` : "1";
  return [
    `The weighted terms add up to ${fixed(sum, 3)}. `,
    Math.abs(sum - reward) > 1 / 1024 &&
      `The reward is that sum${costs.length ? `, less the cost of ${costs.join(" and ")},` : ""} on a scale from the task's floor to ${top}.`,
  ];
}

function termTable({ terms, weights, notes, caps, gate }) {
  const rank = (name) => (name === gate ? Infinity : (weights[name] ?? 0));
  const row = (name) => {
    const weight = gate ? 0 : weights[name];
    return el(
      "tr",
      { class: name === gate ? "gate" : weight ? "weighted" : null },
      el("th", {}, name),
      el("td", {}, el("progress", { value: terms[name] })),
      el("td", {}, fixed(terms[name], 3)),
      el("td", {}, weight ? `× ${fixed(weight)}` : ""),
      el("td", {}, name === gate && el("i", {}, "rejects"), name in caps && el("i", {}, `cap ${fixed(caps[name])}`), notes[name]),
    );
  };
  return el("table", {}, Object.keys(terms).sort((a, b) => rank(b) - rank(a)).map(row));
}

export function scoreSections(score) {
  const words = explanation(score);
  return [
    words && el("p", { class: "explanation" }, words),
    score.reason && el("p", { class: "reason" }, score.reason),
    Object.keys(score.terms).length > 0 && section("Terms", termTable(score)),
    score.repairs.length > 0 && section("Repairs", el("ul", {}, score.repairs.map((repair) => el("li", {}, repair)))),
  ];
}
