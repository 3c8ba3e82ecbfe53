// Why a sample earned its reward: its terms, its repairs, and a sentence that leads from them to the reward.

import { el, fixed } from "./dom.js";

const section = (title, ...content) => el("section", {}, el("h2", {}, title), content);

function explanation({ reward, terms, weights, factors, floor, caps, gate }) {
  if (gate) {
    const words = ` rejected this sample and set its reward to ${fixed(reward, 3)}. The other terms do not count.`;
    return ["The gate ", el("b", {}, gate), words];
  }
  if (reward === null || !Object.keys(weights).length) return null;
  const sum = Object.entries(weights).reduce((total, [name, weight]) => total + weight * (terms[name] ?? 0), 0);
  const costs = Object.entries(factors).filter(([, factor]) => factor < 0.9995);
  const merit = costs.reduce((product, [, factor]) => product * factor, sum);
  const [lowestCap] = Object.entries(caps).sort((a, b) => a[1] - b[1]);
  const top = Math.max(floor ?? 0, lowestCap?.[1] ?? 1);
  const exact = floor + (top - floor) * merit;
  const paid = Math.abs(exact - reward) < 1 / 1024 ? reward : exact; // Rewards are rounded.
  const scale = `The scale runs from ${floor === null ? "the task's floor" : `the floor of ${fixed(floor, 3)}`} to ${lowestCap ? `the cap of ${fixed(top, 3)} set by ${lowestCap[0]}` : "1"}`;
  return [
    `The weighted terms add up to ${fixed(sum, 3)}. `,
    costs.length > 0 && `Times ${costs.map(([name, factor]) => `${fixed(factor, 3)} for ${name}`).join(", ")}, that is ${fixed(merit, 3)}. `,
    floor === null // A log from before the floor and the factors were stored.
      ? `${scale}, less the cost of any repairs.`
      : `${scale}: ${fixed(floor, 3)} + ${fixed(top - floor, 3)} × ${fixed(merit, 3)} = ${fixed(paid, 3)}.`,
  ];
}

function termTable({ terms, weights, factors, notes, caps, gate }) {
  const rank = (name) => (name === gate ? Infinity : (weights[name] ?? 0) + (name in factors));
  const row = (name) => {
    const weight = gate ? 0 : weights[name];
    return el(
      "tr",
      { class: name === gate ? "gate" : weight || name in factors ? "weighted" : null },
      el("th", {}, name),
      el("td", {}, el("progress", { value: terms[name] })),
      el("td", {}, fixed(terms[name], 3)),
      el("td", {}, weight ? `× ${fixed(weight)}` : ""),
      el("td", {}, name === gate && el("i", {}, "rejects"), name in factors && el("i", {}, `keeps ${fixed(factors[name])}`), name in caps && el("i", {}, `cap ${fixed(caps[name])}`), notes[name]),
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
