// The fast engine's painting routines, in AssemblyScript. js/fast/ owns the memory and calls these.

export { addPolygon, useCoverage } from "./coverage";
export { clearMask, fillCoverage, stampCircle, useInk } from "./mask";
export { SPECTRA, useSpectra } from "./spectrum";
export { clearSurface, resolve, resolveRgb, useBlend, useSurface, BLEND } from "./surface";
export { overlay, useTexture } from "./texture";
export { useTransform } from "./transform";
export { drawTriangles, useColour, useShader } from "./triangle";

export { prepareFields } from "./brush1/noise";
export { mixMask, usePigment } from "./brush1/pigment";
export { ANGLES_1, GENERATOR_1, prepareRandom1, skipRandom1 } from "./brush1/random";
export { BRUSH, WALK, paintStroke1, traceCurve1, useCurve } from "./brush1/stroke";
export { WASH_INKS, paintWash1 } from "./brush1/wash";

export { mixMask2, repaintBare2 } from "./brush2/pigment";
export { ANGLES_2, GENERATOR_2, POOLS } from "./brush2/random";
export { stampPoints2 } from "./brush2/stroke";
export { MAX_BRIDGE, WASH_2, beginWash2, paintLayers2 } from "./brush2/wash";

export const HEAP: usize = __heap_base;
