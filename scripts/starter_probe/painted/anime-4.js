// A half-closed amber eye, cel shaded.
const GROUND = "#f6d8c4";

function paint() {
  const e = almond(195, 62, 108, { y: 0, power: 0.6, tilt: 8 });
  flat("#e8b4a0", oval(0, -60, 225, 85)); times(6, (t) => rule("#f07888", 4, hair([40 + 130 * t, 190], -60, 40)));
  part("white"); flat("#ffffff", e.shape()); flat("#c4c4e0", e.clip(oval(0, -50, 210, 40)));
  part("iris"); flat("#4a2404", e.clip(oval(-16, 4, 88, 102))); flat("#d88410", e.clip(oval(-16, 22, 76, 78))); flat("#ffe070", oval(-16, 66, 50, 28)); times(14, (t) => rule("#8a4808", 2, [polar(-16, 14, 44, 180 * t), polar(-16, 14, 70, 180 * t)]));
  part("pupil"); flat("#281000", e.clip(oval(-16, 0, 32, 44)));
  part("shine"); flat("#ffffff", oval(-58, -18, 24, 18)); flat("#ffffff", oval(30, 50, 10));
  part("lid"); flat("#2a1410", e.band(26)); rule("#6a3828", 4, e.lower().slice(5, 16)); rule("#a06048", 3, e.upper(52).slice(3, 18));
  part("lashes"); times(5, (t) => flat("#2a1410", blade(e.top(0.7 + 0.29 * t, 10), -45 + 60 * t, 56, 11, -25)));
  part("brow"); flat("#8a5428", blade([-180, -165], -10, 370, 8, 12, true));
}
