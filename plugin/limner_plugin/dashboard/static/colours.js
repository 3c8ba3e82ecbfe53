// Runs and categories are shown on one page, so no colour stands for both.

const cycle = (colours) => (index) => colours[index % colours.length];

export const runColour = cycle(["#f0b35b", "#56b4e9", "#f4f4f4", "#ef6a3a", "#3a6ff0", "#8a8f98", "#a8702a", "#b5e2ff"]);

export const categoryColour = cycle([
  "#3fc79a", "#e08ac0", "#d9ee4a", "#a07bf5", "#ff3d6e", "#2e9438",
  "#19f0f0", "#d13ee8", "#a6f5a0", "#148a8a", "#8f9a2a", "#a83a68",
]);

const PARTS = ["#00e5ff", "#ff3df0", "#ffe600", "#39ff6a", "#ff7a1a", "#ffffff", "#3d6bff", "#ff2222", "#b08cff"];

/** For outlines over a picture. Past the listed colours, hues go round by the golden angle and never repeat. */
export const partColour = (index) => PARTS[index] ?? `hsl(${(index * 137.5) % 360} 70% 40%)`;
