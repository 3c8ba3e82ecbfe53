// The few edits that are made to p5.brush's text. They name its minified variables, so they fit the pinned versions alone.

/** Replaces text that must occur exactly once. */
function replaceOnce(source, text, replacement) {
  const parts = source.split(text);
  if (parts.length !== 2) throw new Error("the libraries are not the pinned versions of p5 and p5.brush");
  return parts.join(replacement);
}

// What each version hands to frame/main.js as `internals`, for the limits and the fast engine. This changes no picture.
const INTERNALS = {
  v1: `{
    generator: () => m.generator, tables: d, transform: v, scale: () => g, target: () => s,
    mixer: y, fields: z, stroke: C, fill: J,
    replaceWash: (wash) => (X = wash),
  }`,
  v2: `{
    generator: () => d, cosines: F, sines: L, state: pt, mixer: bt, compositor: at, strokeMask: lt, fillMask: ht,
    matrix: () => o(), target: () => ({ renderer: q, width: W, height: j, density: K }),
    normal: { get saved() { return M; }, set saved(is) { M = is; }, get value() { return S; }, set value(z) { S = z; } },
    pools: mn, fillPools: dn,
    strokeSteps: (scale) => (rr * scale) / He.get(pt.stroke.type).param.spacing,
    drawStroke: lr, replaceStroke: (draw) => (lr = draw),
    replaceWash: (wash) => (gn = wash),
  }`,
};

const EDITS = {
  v1: [
    ["n.quick=n,", "n.quick=n,n.generator=s,"],
    ["t.vertex=q}", `t.vertex=q,t.internals=${INTERNALS.v1}}`],
  ],
  v2: [
    // The blend shader's early exit moves below its derivatives. A derivative is undefined once a neighbouring pixel
    // has returned, and SwiftShader then reads stale memory: the rim of a wash would differ between renders.
    ["if(maskColor.a==0.0){outColor=source;return;}", ""],
    ["vec3 bgColor=", "if(maskColor.a==0.0){outColor=source;return;}vec3 bgColor="],
    // The random generator's state can be read and set.
    ["return()=>{e=e+1831565813|0;", "return Object.assign(()=>{e=e+1831565813|0;"],
    ["((t^t>>>14)>>>0)}}", "((t^t>>>14)>>>0)},{save:()=>e,restore:t=>e=t})}"],
    // Strokes may be sent to another context than the canvas's.
    ["const t=q.drawingContext,e=!oe", "const t=bt.strokeContext??q.drawingContext,e=!oe"],
    ["t.wiggle=Dt}", `t.wiggle=Dt,t.internals=${INTERNALS.v2}}`],
  ],
};

const editBrush = (libraries, source) => EDITS[libraries].reduce((text, edit) => replaceOnce(text, ...edit), source);
