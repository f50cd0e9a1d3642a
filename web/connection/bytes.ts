/** A number as the two bytes that RFB has for it. */
export const u16 = (value: number): number[] => [value >> 8, value & 255];

export function concat(parts: ArrayLike<number>[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
