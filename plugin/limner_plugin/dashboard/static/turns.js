// The turns of an episode side by side, each with its reward and what it changed in the code.

import { count, el, fixed, folded, signed } from "./dom.js";
import { picture } from "./picture.js";
import { scoreSections } from "./score.js";
import { downloadUrl } from "./state.js";

const LINE_KINDS = { "+": "added", "-": "removed", "@": "gap" };

function changes({ changes: lines }) {
  if (!lines) return null;
  if (!lines.length) return el("p", { class: "changes quiet" }, "The code is the same as in the turn before.");
  const counted = (sign) => lines.filter((line) => line[0] === sign).length;
  const line = (text) => el("span", { class: LINE_KINDS[text[0]] }, text[0] === "@" ? "…" : text);
  return el(
    "details",
    { class: "changes", open: true },
    el("summary", {}, `Changes: ${count(counted("+"), "line")} added, ${counted("-")} removed`),
    el("pre", {}, lines.slice(1).map(line)),
  );
}

export function turnColumns(found) {
  const column = (turn, index) => {
    const { reward, status } = turn.score;
    const before = found.turns[index - 1]?.score.reward ?? null;
    const gain = before === null || reward === null ? null : reward - before;
    return el(
      "section",
      { class: "turn" },
      el(
        "h3",
        {},
        el("b", {}, `Turn ${index + 1}`),
        el("b", { class: "reward" }, fixed(reward, 3)),
        gain !== null && el("span", { class: gain > 0.005 ? "up" : gain < -0.005 ? "down" : null }, signed(gain)),
        status !== "ok" && el("i", { class: status }, status),
        turn.code !== null && el("a", { href: downloadUrl(found, { turn: index + 1 }), download: "" }, "Download"),
      ),
      picture(turn, `Turn ${index + 1}`),
      changes(turn),
      scoreSections(turn.score),
      folded("Feedback to the policy", turn.feedback),
      folded("Code", turn.code),
      folded("Reply", turn.reply, turn.code === null),
    );
  };
  return el("div", { class: "turns" }, found.turns.map(column));
}
