/** A number as the two bytes that RFB has for it. */
export const u16 = (value: number): number[] => [value >> 8, value & 255];
