/** Reads the parameter sets at the start of a key frame. The syntax is that of ITU-T H.264, 7.3.2.1. */
import { damagedVideo } from './errors';

const [NAL_SPS, NAL_PPS] = [7, 8];

export interface ParameterSets {
  sps: Uint8Array;
  pps: Uint8Array;
}

/** Finds them among a sample's units, which each follow their length. Only a key frame has them. */
export function findParameterSets(sample: DataView): ParameterSets | null {
  const units = new Map<number, Uint8Array>();
  for (let at = 4; at < sample.byteLength;) {
    const length = sample.getUint32(at - 4);
    if (at + length > sample.byteLength) break;
    units.set(
      sample.getUint8(at) & 0x1f,
      new Uint8Array(sample.buffer, sample.byteOffset + at, length),
    );
    at += length + 4;
  }
  const [sps, pps] = [units.get(NAL_SPS), units.get(NAL_PPS)];
  return sps && pps ? { sps, pps } : null;
}

/** The width and the height that a sequence parameter set of the baseline profile gives. */
export function pictureSize(sps: Uint8Array): [number, number] {
  // A 3 after two zeros is there only to keep start codes out of the data.
  const bytes = sps.filter((byte, i) => !(byte === 3 && sps[i - 1] === 0 && sps[i - 2] === 0));
  let position = 32; // after the unit's type, the profile, its constraints and the level
  const bit = (): number => {
    const byte = bytes[position >> 3];
    if (byte === undefined) throw damagedVideo();
    return (byte >> (7 - (position++ & 7))) & 1;
  };
  /** Reads an Exp-Golomb code. */
  const number = (): number => {
    let [zeros, value] = [0, 1];
    while (!bit()) zeros++;
    while (zeros--) value = 2 * value + bit();
    return value - 1;
  };

  number(); // seq_parameter_set_id
  number(); // log2_max_frame_num_minus4
  const orderType = number();
  if (orderType === 0) number();
  if (orderType === 1) {
    bit();
    number();
    number();
    for (let count = number(); count > 0; count--) number();
  }
  number(); // max_num_ref_frames
  bit(); // gaps_in_frame_num_value_allowed_flag
  const [width, height] = [16 * (number() + 1), 16 * (number() + 1)];
  position += 2; // frame_mbs_only_flag, which this profile always sets; direct_8x8_inference_flag
  if (!bit()) return [width, height];
  return [width - 2 * (number() + number()), height - 2 * (number() + number())];
}
