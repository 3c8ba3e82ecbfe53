// Keeps the page in step with the address and with the growing logs.

import { showAlarmCount, showHealth, showSideCurves } from "./curves.js";
import { detailKey, showDetail } from "./detail.js";
import { $, count, setChoices } from "./dom.js";
import { neighbour, showGallery } from "./gallery.js";
import { rateKey, showRate } from "./rate.js";
import { address, addressProblems, ask, go, known, report, run, runNumber } from "./state.js";

const POLL_MS = 2000;

/** Each run's revision and folder at the time its curves were fetched. */
const fetched = [];
/** What the charts on the page were drawn from. */
let drawn = null;

/** How far each tab was scrolled when it was left. */
const scrolled = {};
let shownTab = null;

const tab = () => (["health", "rate"].includes(address().tab) ? address().tab : "gallery");

function showHeader() {
  const { name, samples, step, derivedSteps, progress } = run();
  document.title = `${name} · Limner`;
  setChoices($("#run"), known.runs.map((each, index) => [String(index), each.name]), String(runNumber()));
  $("#progress").textContent = [
    progress !== null && `reading the log: ${Math.floor(progress * 100)}%`,
    step !== null && `step ${step}${derivedSteps ? " (derived)" : ""}`,
    count(samples, "sample"),
  ].filter(Boolean).join(" · ");
  if (shownTab) scrolled[shownTab] = scrollY;
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-current", button.dataset.tab === tab());
    $(`#${button.dataset.tab}`).hidden = button.dataset.tab !== tab();
  }
  showAlarmCount();
}

async function show() {
  if (!known.curves.length) return;
  report("address", addressProblems());
  showHeader();
  const key = JSON.stringify([tab(), runNumber(), address().step, fetched]);
  if (key !== drawn && tab() !== "rate") (tab() === "health" ? showHealth : showSideCurves)();
  drawn = key;
  if (shownTab !== tab()) scrollTo(0, scrolled[tab()] ?? 0);
  shownTab = tab();
  await Promise.all([showDetail(), tab() === "gallery" && showGallery(), tab() === "rate" && showRate()]);
}

async function poll() {
  try {
    const runs = await ask("");
    const curves = [...known.curves].slice(0, runs.length);
    const keys = runs.map(({ folder, revision }) => `${revision} ${folder}`);
    for (const [index, key] of keys.entries()) {
      if (key !== fetched[index]) curves[index] = await ask("curves", null, index);
    }
    Object.assign(known, { runs, curves });
    fetched.splice(0, Infinity, ...keys);
    await show();
    report("server", runs.map((each) => each.problem).filter(Boolean).join(" "));
  } catch (error) {
    report("server", error instanceof TypeError ? "No answer from limner view. Is it still running?" : error.message);
  }
  setTimeout(poll, known.runs.some((each) => each.progress !== null) ? POLL_MS / 2 : POLL_MS);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("unhandledrejection", ({ reason }) => report("server", reason.message));
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const held = event.repeat && !key.startsWith("arrow");
  if (held || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if ($("#detail").open) detailKey(key, neighbour);
  else if (tab() === "rate") rateKey(key);
});
$("#run").addEventListener("change", ({ target }) => {
  target.blur();
  go({ run: target.value, follow: "" });
});
for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("click", () => go({ tab: button.dataset.tab === "gallery" ? "" : button.dataset.tab }));
}
poll();
