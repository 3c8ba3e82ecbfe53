// A small line chart over steps.

import { el, fixed, svg, swatch } from "./dom.js";

const MARGIN = { left: 34, right: 8, top: 8, bottom: 18 };

/** Round limits that hold the values. A flat curve must look flat, so they are never very close together. */
function limits(values, fromZero) {
  const [least, most] = [Math.min(...values, fromZero ? 0 : Infinity), Math.max(...values)];
  const low = Math.floor(Math.min(least, 0.9) * 10 + 1e-9) / 10;
  return [low, Math.max(Math.ceil(most * 10 - 1e-4) / 10, low + 0.1)];
}

const smallest = (items, size) => items.reduce((a, b) => (size(b) < size(a) ? b : a));

const nearest = (points, step) => smallest(points, ([at]) => Math.abs(at - step));

/** A line's value at a step, if it has one. A point of an averaged line stands for the steps since the point before. */
function valueAt({ points, averaged }, step) {
  const covers = ([at]) => at === step || (averaged && step > points[0][0] && at > step);
  return points.find(covers)?.[1];
}

/** The distance from a point to a path of straight segments. All are [x, y]. */
function distance([x, y], path) {
  const toSegment = ([x1, y1], index) => {
    const [x2, y2] = path[index + 1] ?? [x1, y1];
    const [dx, dy] = [x2 - x1, y2 - y1];
    const along = Math.max(0, Math.min(1, ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy) || 0));
    return Math.hypot(x1 + along * dx - x, y1 + along * dy - y);
  };
  return Math.min(...path.map(toSegment));
}

/**
 * `lines` are {name, colour, points: [[step, value]], dashed, averaged, pick}. A click calls `pick(step)` of the nearest
 * line. The figure in the caption is the first line's, at the `marked` step if there is one.
 */
export function chart({ title, note, lines, width, height, fromZero, marked, legend }) {
  lines = lines.filter((line) => line.points?.length);
  if (!lines.length) return null;
  const points = lines.flatMap((line) => line.points);
  const [first, last] = [Math.min, Math.max].map((end) => end(...points.map(([step]) => step)));
  const [low, high] = limits(points.map(([, value]) => value), fromZero);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (step) => MARGIN.left + (last > first ? (step - first) / (last - first) : 0.5) * (right - MARGIN.left);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);
  const pathOf = (line) => line.points.map(([step, value]) => [x(step), y(value)]);
  const upright = (kind, step) => svg("line", { class: kind, x1: x(step), x2: x(step), y1: MARGIN.top, y2: bottom });

  const resting = Number.isNaN(marked) ? null : marked;
  const reading = el("output");
  const cursor = svg("g");
  const keys = lines.map(() => el("b"));
  /** Show the values at a step, or each line's last value for null. */
  const show = (step) => {
    const values = lines.map((line) => (step === null ? line.points.at(-1)[1] : valueAt(line, step)));
    reading.textContent = [step === null ? "" : `step ${step}`, legend ? "" : fixed(values[0], 3)].join("  ").trim();
    keys.forEach((key, index) => (key.textContent = fixed(values[index])));
    cursor.replaceChildren(...(step === resting ? [] : [upright("cursor", step)]));
  };
  const pointer = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    return [((event.clientX - box.left) / box.width) * width, ((event.clientY - box.top) / box.height) * height];
  };
  const stepAt = ([across], among) =>
    nearest(among, first + ((across - MARGIN.left) / (right - MARGIN.left)) * (last - first))[0];
  const click = (event) => {
    const at = pointer(event);
    const line = smallest(lines, (each) => distance(at, pathOf(each)));
    line.pick(stepAt(at, line.points));
  };
  show(resting);

  const stroke = (line) => {
    const corners = pathOf(line).map((point) => point.map((value) => value.toFixed(1)).join(" "));
    const dots = line.dashed || corners.length === 1;
    return [
      svg("path", { d: `M${corners.join("L")}h0`, stroke: line.colour, "stroke-width": 1.5, class: line.dashed && "dashed" }),
      dots && svg("path", { d: `M${corners.join("h0M")}h0`, stroke: line.colour, "stroke-width": 5 }),
    ];
  };
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${title} by step`,
      pointermove: (event) => show(stepAt(pointer(event), points)),
      pointerleave: () => show(resting),
      click,
    },
    [low, high].flatMap((value) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: MARGIN.left - 6, y: y(value) + 3, "text-anchor": "end" }, value.toFixed(1)),
    ]),
    svg("text", { x: MARGIN.left, y: height - 4 }, String(first)),
    svg("text", { x: right, y: height - 4, "text-anchor": "end" }, String(last)),
    marked >= first && marked <= last && upright("marked", marked),
    [...lines].reverse().flatMap(stroke),
    cursor,
  );
  const key = (line, index) => el("li", {}, swatch(line.colour, line.dashed), line.name, keys[index]);
  return el(
    "figure",
    { class: "chart", "data-title": title },
    el("figcaption", {}, el("strong", {}, title), note && el("span", { title: note }, note), reading),
    drawing,
    legend && el("ul", { class: "legend" }, lines.map(key)),
  );
}
