export function readHalfFloats(source: usize, count: i32, target: usize): void {
  const twoToThe112 = reinterpret<f32>(0x77800000);
  for (let i: usize = 0; i < <usize>count; i++) {
    const half: u32 = load<u16>(source + 2 * i);
    const shifted = (half & 0x7fff) << 13;
    const isOrdinary = (half & 0x7c00) !== 0x7c00;
    const magnitude = isOrdinary ? reinterpret<u32>(reinterpret<f32>(shifted) * twoToThe112) : shifted | 0x7f800000;
    store<u32>(target + 4 * i, magnitude | ((half & 0x8000) << 16));
  }
}
