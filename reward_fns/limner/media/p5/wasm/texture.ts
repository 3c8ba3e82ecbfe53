// Images drawn on a WEBGL canvas, which is how p5.brush's pencil and pen marks get there.

import { Bitmap, greater, lerp, lesser, unpack, whole } from "./bitmap";
import { paint, surface } from "./surface";

export let texture: Bitmap = changetype<Bitmap>(0);
export let tint: v128 = f32x4.splat(1);

export function useTexture(source: Bitmap, r: f32, g: f32, b: f32, a: f32): void {
  texture = source;
  tint = f32x4(r * a, g * a, b * a, a);
}

@inline
function texel(source: Bitmap, x: i32, y: i32): v128 {
  const at = source.at(min(x, source.width - 1), min(y, source.height - 1));
  return source.depth == 1 ? f32x4.splat(<f32>load<u8>(at)) : unpack(load<u32>(at));
}

/** Linear filtering, clamped at the edges. */
export function sample(source: Bitmap, u: f32, v: f32): v128 {
  const x = lesser(greater(u * <f32>source.width - 0.5, 0), <f32>source.width);
  const y = lesser(greater(v * <f32>source.height - 0.5, 0), <f32>source.height);
  const left = whole(x), top = whole(y);
  const upper = lerp(texel(source, left, top), texel(source, left + 1, top), x - floor(x));
  const lower = lerp(texel(source, left, top + 1), texel(source, left + 1, top + 1), x - floor(x));
  return lerp(upper, lower, y - floor(y));
}

/** The texture laid pixel for pixel over the whole surface. Only its marked pixels need any work. */
export function overlay(): void {
  for (let y = texture.top; y < texture.bottom; y++) {
    let pixel = surface.at(texture.left, y);
    for (let at = texture.at(texture.left, y), end = texture.at(texture.right, y); at < end; at += 4, pixel += 16) {
      const rgba = load<u32>(at);
      if (rgba) paint(pixel, f32x4.mul(unpack(rgba), tint), i32x4.splat(-1));
    }
  }
}
