// An image cannot be asked about its elements, so a copy of the drawing is laid out in a frame that runs no script.

const SHAPES = "circle, ellipse, line, path, polygon, polyline, rect, text";
const EFFECTS = "clipPath, mask, pattern, marker";
const TEMPLATES = `defs, symbol, ${EFFECTS}`;
// References are followed no further than this.
const DEEPEST = 48;
const FROM_A_USE = "fill fill-opacity stroke stroke-opacity stroke-width stroke-linecap color opacity display visibility".split(" ");

const frame = document.createElement("iframe");
frame.sandbox = "allow-same-origin";
document.body.append(frame);
const stage = frame.contentDocument;
stage.write("<!doctype html>"); // Without it, class names match in any letter case.
stage.close();

const styleOf = (element) => frame.contentWindow.getComputedStyle(element);
const linkOf = (element) => (element.getAttribute("href") ?? element.getAttributeNS("http://www.w3.org/1999/xlink", "href") ?? "").trim().slice(1);

/** Puts the drawing on the stage. `origins` gives each element there its element in `source`. */
function layOut(text, [width, height]) {
  const source = new DOMParser().parseFromString(text, "image/svg+xml");
  const origins = new Map();
  const root = copyOf(source.documentElement, origins);
  frame.style = `border: 0; width: ${width}px; height: ${height}px`;
  stage.documentElement.replaceWith(root);
  for (let depth = 0; depth < DEEPEST; depth++) {
    const uses = drawn(root, "use");
    if (!uses.length) break;
    // Reading every style before changing anything spares the browser a layout for each.
    const groups = uses.map((use) => groupFor(use, source, origins));
    uses.forEach((use, index) => use.replaceWith(groups[index]));
  }
  return { source, root, origins };
}

/** The elements of a kind that are not merely there to be referred to. */
function drawn(root, selector) {
  return [...root.querySelectorAll(selector)].filter((element) => !element.closest(TEMPLATES));
}

function copyOf(element, origins) {
  const copy = stage.importNode(element, true);
  const originals = [element, ...element.querySelectorAll("*")];
  [copy, ...copy.querySelectorAll("*")].forEach((each, index) => origins.set(each, originals[index]));
  return copy;
}

function renamed(element, name, origins) {
  const other = stage.createElementNS(element.namespaceURI, name);
  for (const attribute of element.attributes) other.setAttributeNode(attribute.cloneNode());
  origins.set(other, origins.get(element));
  return other;
}

function* withAncestors(element) {
  for (let at = element; at; at = at.parentElement) yield at;
}

/** A group that draws what a `use` does. The browser keeps the styles of its own copy out of reach. */
function groupFor(use, source, origins) {
  const group = renamed(use, "g", origins);
  const style = styleOf(use);
  for (const name of FROM_A_USE) group.style.setProperty(name, style.getPropertyValue(name), "important");

  const target = source.getElementById(linkOf(use));
  const isCycle = target?.contains(origins.get(use)) || [...withAncestors(use)].some((each) => origins.get(each) === target);
  if (!target || isCycle) return group;

  let content = copyOf(target, origins);
  if (content.localName === "symbol") {
    const children = [...content.children];
    content = renamed(content, "svg", origins);
    content.append(...children);
  }
  for (const name of content.localName === "svg" ? ["width", "height"] : []) {
    if (use.hasAttribute(name)) content.setAttribute(name, use.getAttribute(name));
  }
  const moved = group.appendChild(stage.createElementNS(use.namespaceURI, "g"));
  const offsets = ["x", "y"].map((name) => use.getAttribute(name) ?? 0);
  moved.style.translate = offsets.map((offset) => (isNaN(offset) ? offset : `${Number(offset)}px`)).join(" ");
  moved.append(content);
  return group;
}
