// Repairs to the values that a sketch gives p5.brush. Each takes a call's arguments and returns better ones.

// For an unknown brush that contains no known name: the first of these that fits and exists.
const LOOKALIKES = [
  [/pastel|crayon|chalk|cont[eé]/, "charcoal"],
  [/colou?r.*pencil/, "cpencil"],
  [/[3-9]b|soft|graphite/, "2B"],
  [/pencil/, "HB"],
  [/ink|liner|nib|quill/, "pen"],
  [/air|splat/, "spray"],
  [/water|wash|paint|oil|acrylic|gouache|felt|round|flat/, "marker"],
];

function nearestBrush(name, known) {
  const lower = shorten(name).toLowerCase();
  const words = lower.split(/[^a-z0-9]+/);
  const longestFirst = [...known].sort((a, b) => b.length - a.length);
  return (
    known.find((candidate) => candidate.toLowerCase() === lower) ??
    longestFirst.find((candidate) => words.includes(candidate.toLowerCase())) ??
    longestFirst.find((candidate) => candidate.length > 3 && lower.includes(candidate.toLowerCase())) ??
    LOOKALIKES.find(([pattern, candidate]) => pattern.test(lower) && known.includes(candidate))?.[1] ??
    "HB"
  );
}

/** The arguments of `spline` or `polygon`, with the points as a list of [x, y]. */
function asPointList(args, channel) {
  const isObject = (point) => typeof point?.x === "number" && !Array.isArray(point);
  const isPoint = (point) => isObject(point) || (Array.isArray(point) && typeof point[0] === "number");
  const pairs = (flat) => flat.flatMap((x, index) => (index % 2 || index + 1 === flat.length ? [] : [[x, flat[index + 1]]]));
  let [points, ...rest] = args;
  if (typeof points === "number" && args.length >= 4) {
    channel.repair("points given one by one");
    [points, rest] = [pairs(args), args.length % 2 ? args.slice(-1) : []];
  } else if (isPoint(points) && isPoint(rest[0])) {
    channel.repair("points given one by one");
    [points, rest] = [args.filter(isPoint), args.filter((arg) => !isPoint(arg))];
  }
  if (!Array.isArray(points)) return args;
  if (typeof points[0] === "number") {
    channel.repair("points given as a flat list");
    points = pairs(points);
  } else if (points.some(isObject)) {
    channel.repair("points given as objects");
    points = points.map((point) => (isObject(point) ? [point.x, point.y, point.pressure] : point));
  }
  return [points, ...rest];
}

/** Whether p5.brush can walk this far. It steps along every line, also where that lies outside the canvas. */
const isWithinReach = (value) => Math.abs(value) <= MAX_EXTENT;

/** The points that can be drawn. */
function usablePoints(points, channel) {
  if (!Array.isArray(points)) return points;
  const usable = points.filter((point) => isWithinReach(point?.[0]) && isWithinReach(point[1]));
  if (usable.length === points.length) return points;
  channel.repair("a point is missing, too far or not a number");
  return usable;
}

/** Hatching never ends if its lines do not move on, or if their angle is not a number. */
function usableHatch([distance = 5, angle = 45, ...rest], channel) {
  const [moves, turns] = [distance >= 0.25, Number.isFinite(+angle)];
  if (!moves || !turns) channel.repair("hatch() needs a distance above 0 and an angle");
  return [moves ? distance : undefined, turns ? angle : undefined, ...rest];
}
