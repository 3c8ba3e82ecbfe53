// A small line chart over steps.

import { el, fixed, svg } from "./dom.js";

const COLOURS = ["#f0b35b", "#56b4e9", "#3fc79a", "#e08ac0", "#f0e442", "#ef7a4a", "#a79bf5", "#c8c8c8"];
const MARGIN = { left: 34, right: 8, top: 8, bottom: 18 };

export const colour = (index) => COLOURS[index % COLOURS.length];

/** Round limits that hold the values. A flat curve must look flat, so they are never very close together. */
function limits(values, fromZero) {
  const [least, most] = [fromZero ? 0 : Math.min(...values), Math.max(...values)];
  const low = Math.floor(Math.min(least, 0.9) * 10 + 1e-9) / 10;
  return [low, Math.max(Math.ceil(most * 10 - 1e-4) / 10, low + 0.1)];
}

const nearest = (points, step) => points.reduce((a, b) => (Math.abs(b[0] - step) < Math.abs(a[0] - step) ? b : a));

/** `lines` are {name, colour, points: [[step, value]]}. The figure in the caption is the first line's. */
export function chart({ title, note, lines, width, height, fromZero, marked, pick, legend }) {
  lines = lines.filter((line) => line.points?.length);
  if (!lines.length) return null;
  const points = lines.flatMap((line) => line.points);
  const [first, last] = [Math.min, Math.max].map((end) => end(...points.map(([step]) => step)));
  const [low, high] = limits(points.map(([, value]) => value), fromZero);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (step) => MARGIN.left + (last > first ? (step - first) / (last - first) : 0.5) * (right - MARGIN.left);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);
  const upright = (kind, step) => svg("line", { class: kind, x1: x(step), x2: x(step), y1: MARGIN.top, y2: bottom });

  const reading = el("output");
  const cursor = svg("g");
  const keys = lines.map(() => el("b"));
  const show = (step) => {
    const values = lines.map((line) => nearest(line.points, step ?? last));
    reading.textContent = [step === null ? "" : `step ${step}`, legend ? "" : fixed(values[0][1], 3)].join("  ").trim();
    keys.forEach((key, index) => (key.textContent = fixed(values[index][1])));
    cursor.replaceChildren(...(step === null ? [] : [upright("cursor", step)]));
  };
  const stepAt = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const share = (((event.clientX - box.left) / box.width) * width - MARGIN.left) / (right - MARGIN.left);
    return nearest(points, first + share * (last - first))[0];
  };
  show(null);

  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${title} by step`,
      pointermove: (event) => show(stepAt(event)),
      pointerleave: () => show(null),
      click: (event) => pick(stepAt(event)),
    },
    [low, high].flatMap((value) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: MARGIN.left - 6, y: y(value) + 3, "text-anchor": "end" }, value.toFixed(1)),
    ]),
    svg("text", { x: MARGIN.left, y: height - 4 }, String(first)),
    svg("text", { x: right, y: height - 4, "text-anchor": "end" }, String(last)),
    marked >= first && marked <= last && upright("marked", marked),
    [...lines].reverse().map((line) => {
      const path = line.points.map(([step, value]) => `${x(step).toFixed(1)} ${y(value).toFixed(1)}`);
      return svg("path", { d: `M${path.join("L")}h0`, stroke: line.colour, "stroke-width": path.length > 1 ? 1.5 : 6 });
    }),
    cursor,
  );
  const swatch = (line) => svg("svg", { viewBox: "0 0 2 2" }, svg("circle", { cx: 1, cy: 1, r: 1, fill: line.colour }));
  return el(
    "figure",
    { class: "chart", "data-title": title },
    el("figcaption", {}, el("strong", {}, title), note && el("span", { title: note }, note), reading),
    drawing,
    legend && el("ul", {}, lines.map((line, index) => el("li", {}, swatch(line), line.name, keys[index]))),
  );
}
