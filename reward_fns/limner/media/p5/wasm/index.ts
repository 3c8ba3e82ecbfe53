// The fast engine's painting routines, in AssemblyScript. js/fast/ owns the memory and calls these.

export { addCircle, addOutline, addPolygon, useCoverage } from "./coverage";
export { clearMask, fillCoverage, stampCircle, useInk } from "./mask";
export { clearSurface, resolve, resolveRgb, useBlend, useSurface, BLEND } from "./surface";
export { mixMask, usePigment, SPECTRA, useSpectra } from "./pigment";
export { overlay, useTexture } from "./texture";
export { drawTriangles, useColour, useShader } from "./triangle";

export const HEAP: usize = __heap_base;
