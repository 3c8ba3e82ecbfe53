// The soft round points of which p5.brush 2 makes a stroke, drawn on an alpha mask as its shader draws them.

import { Bitmap, greater, lesser, pack, whole } from "../bitmap";

const MAX_SIZE: f32 = 1023;

/** Each point is four floats: x and y before `density`, its radius in pixels, and its alpha. */
export function stampPoints2(mask: Bitmap, at: usize, count: i32, density: f32): void {
  for (const end = at + (count << 4); at < end; at += 16) {
    const size = lesser(greater(2 * load<f32>(at, 8), 1), MAX_SIZE);
    stampPoint(mask, load<f32>(at) * density, load<f32>(at, 4) * density, size, load<f32>(at, 12));
  }
}

/** A GPU shades two by two pixels at once, and the softness of the rim comes from the differences among them. */
@inline
function stampPoint(mask: Bitmap, x: f32, y: f32, size: f32, alpha: f32): void {
  const half = size / 2;
  if (!(x + half > 0 && y + half > 0 && x - half < <f32>mask.width && y - half < <f32>mask.height && alpha > 0)) return;
  // The pixels whose centres lie in the point's square.
  const left = whole(ceil(greater(x - half - 0.5, 0))), right = whole(ceil(lesser(x + half - 0.5, <f32>mask.width)));
  const top = whole(ceil(greater(y - half - 0.5, 0))), bottom = whole(ceil(lesser(y + half - 0.5, <f32>mask.height)));
  if (left >= right || top >= bottom) return;
  mask.left = min(mask.left, left);
  mask.right = max(mask.right, right);
  mask.top = min(mask.top, top);
  mask.bottom = max(mask.bottom, bottom);

  const perPixel = f32x4.splat(1 / size), zero = f32x4.splat(0), one = f32x4.splat(1);
  for (let row = top & ~1; row < bottom; row += 2) {
    const rows = i32x4.add(i32x4.splat(row), i32x4(0, 0, 1, 1));
    const inRows = v128.and(i32x4.ge_s(rows, i32x4.splat(top)), i32x4.lt_s(rows, i32x4.splat(bottom)));
    const down = f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(rows), f32x4.splat(y - 0.5)), perPixel);
    const below = row + 1 < bottom ? mask.width : 0;
    for (let column = left & ~1; column < right; column += 2) {
      const columns = i32x4.add(i32x4.splat(column), i32x4(0, 1, 0, 1));
      const inside = v128.and(inRows, v128.and(i32x4.ge_s(columns, i32x4.splat(left)), i32x4.lt_s(columns, i32x4.splat(right))));
      const across = f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(columns), f32x4.splat(x - 0.5)), perPixel);
      const radius = f32x4.sqrt(f32x4.add(f32x4.mul(across, across), f32x4.mul(down, down)));
      const first = f32x4.extract_lane(radius, 0);
      const rim = abs(f32x4.extract_lane(radius, 1) - first) + abs(f32x4.extract_lane(radius, 2) - first);
      const t = f32x4.pmin(one, f32x4.pmax(zero, f32x4.div(f32x4.sub(radius, f32x4.splat(0.5 - rim)), f32x4.splat(2 * rim + 1e-9))));
      const cover = f32x4.sub(one, f32x4.mul(f32x4.mul(t, t), f32x4.sub(f32x4.splat(3), f32x4.add(t, t))));
      const ink = v128.and(f32x4.pmin(one, f32x4.mul(cover, f32x4.splat(alpha))), v128.and(inside, f32x4.ge(cover, f32x4.splat(0.01))));

      const pixel = mask.at(column, row);
      const bytes = i32x4.splat(<u32>load<u16>(pixel) | (<u32>load<u16>(pixel + below) << 16));
      const old = f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(bytes)));
      const mixed = pack(f32x4.add(old, f32x4.mul(ink, f32x4.sub(f32x4.splat(255), old))));
      store<u16>(pixel + below, <u16>(mixed >> 16));
      store<u16>(pixel, <u16>mixed);
    }
  }
}
