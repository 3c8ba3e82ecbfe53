// A sample's picture, with the parts that its terms found laid over it.

import { partColour } from "./colours.js";
import { $, el, svg, swatch } from "./dom.js";
import { pictureUrl } from "./state.js";

/** The number of each part's colour, by its name. */
const colours = new Map();

const colourOf = (name) => partColour(colours.get(name));

const namesIn = (scores) => [...new Set(scores.flatMap(({ outlines }) => partsOf(outlines).map(({ name }) => name)))];

/** Give the parts of one sample's turns a colour each. A part keeps the one that it had before, unless that is taken. */
export function colourParts(scores) {
  const taken = new Set();
  const knownFirst = namesIn(scores).sort((a, b) => colours.has(b) - colours.has(a));
  for (const name of knownFirst) {
    let number = taken.has(colours.get(name)) ? 0 : (colours.get(name) ?? 0);
    while (taken.has(number)) number += 1;
    taken.add(number);
    colours.set(name, number);
  }
}

/** Each found part's name, colour and polygons. `outlines` is by term, then by part. */
const partsOf = (outlines) =>
  Object.values(outlines)
    .flatMap(Object.entries)
    .filter(([, polygons]) => polygons.length)
    .map(([name, polygons]) => ({ name, polygons, colour: colourOf(name) }));

/** The picture of a sample or of one of its turns. */
export function picture(found, alt) {
  if (!found.picture) return el("p", { class: "blank" }, "No picture");
  const shapes = partsOf(found.score.outlines).flatMap(({ name, colour, polygons }) =>
    polygons.flatMap((polygon) => [
      svg("polygon", { points: polygon.join(" "), class: "halo" }),
      svg("polygon", { points: polygon.join(" "), stroke: colour, "data-part": name }),
    ]),
  );
  const unitSquare = svg("g", {}, shapes);
  const overlay = svg("svg", { class: "outlines", "aria-hidden": "true" }, unitSquare);
  // With the picture's proportions the overlay is fitted into the frame as the picture is.
  const fit = ({ target: { naturalWidth: width, naturalHeight: height } }) => {
    overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
    unitSquare.setAttribute("transform", `scale(${width} ${height})`);
  };
  return el("div", { class: "frame" }, el("img", { src: pictureUrl(found), alt, load: fit }), shapes.length > 0 && overlay);
}

/** The choice holds for every sample until the page is closed. */
export function toggleOutlines() {
  const shown = $("#detail").classList.toggle("outlined");
  $("#toggle-outlines")?.setAttribute("aria-pressed", shown);
}

/** The button that shows the outlines, with their legend. Nothing if no term of these scores found a part. */
export function outlineControls(scores) {
  const parts = namesIn(scores);
  const pressed = String($("#detail").classList.contains("outlined"));
  return (
    parts.length > 0 &&
    el(
      "div",
      { class: "parts" },
      el("button", { id: "toggle-outlines", "aria-pressed": pressed, click: toggleOutlines }, el("kbd", {}, "O"), " Found parts"),
      el("ul", { class: "legend outlines" }, parts.map((name) => el("li", {}, swatch(colourOf(name)), name))),
    )
  );
}
