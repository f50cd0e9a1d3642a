/** Reads the boxes of a recording's `video.mp4`: a header, and then one fragment for each frame. */
import { damagedVideo } from './errors';
import { type ParameterSets, findParameterSets, pictureSize } from './h264';

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Header {
  /** `ftyp` and `moov`. The first fragment follows them. */
  bytes: Bytes;
  /** For MediaSource. */
  mimeType: string;
  /** In seconds, or 0 if the header does not say. */
  duration: number;
}

export interface Fragment {
  /** Its place in the file. */
  offset: number;
  /** `moof` and `mdat`. */
  bytes: Bytes;
  /** When its frame appears and goes, in seconds. */
  t: number;
  end: number;
  /** Null unless it is a key frame. */
  parameters: ParameterSets | null;
}

interface Box {
  type: string;
  start: number;
  end: number;
  body: DataView<ArrayBuffer>;
}

const TIMESCALE = 1000;
/** The bytes of `stsd` and of `avc1` that come before the boxes in them. */
const FIELD_BYTES: Record<string, number | undefined> = { stsd: 8, avc1: 78 };
/** From `moov` to the description of the codec. */
const CODEC_PATH = ['trak', 'mdia', 'minf', 'stbl', 'stsd', 'avc1'];
/** Flags of `trun`. */
const [HAS_DATA_OFFSET, HAS_FIRST_FLAGS] = [0x1, 0x4];

const viewOf = (bytes: Bytes): DataView<ArrayBuffer> =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The whole boxes in `data`. One that is cut short, or has no valid size, ends them. */
function* boxes(data: DataView<ArrayBuffer>, start = 0): Generator<Box, void> {
  while (start + 8 <= data.byteLength) {
    const end = start + data.getUint32(start);
    if (end < start + 8 || end > data.byteLength) return;
    const type = String.fromCharCode(
      ...new Uint8Array(data.buffer, data.byteOffset + start + 4, 4),
    );
    const body = new DataView(data.buffer, data.byteOffset + start + 8, end - start - 8);
    yield { type, start, end, body };
    start = end;
  }
}

function find(box: Box | undefined, ...path: string[]): Box | undefined {
  for (const type of path)
    box = box && [...boxes(box.body, FIELD_BYTES[box.type])].find((each) => each.type === type);
  return box;
}

/** The time in a `mehd` or a `tfdt`, whose version gives its width. */
function timeIn({ body }: Box): number {
  const isWide = body.byteLength >= 12 && body.getUint8(0) === 1;
  if (body.byteLength < 8) throw damagedVideo();
  return isWide ? Number(body.getBigUint64(4)) : body.getUint32(4);
}

function durationIn({ body }: Box): number {
  const flags = body.byteLength >= 4 ? body.getUint32(0) : 0;
  const at = 8 + (flags & HAS_DATA_OFFSET ? 4 : 0) + (flags & HAS_FIRST_FLAGS ? 4 : 0);
  if (body.byteLength < at + 4) throw damagedVideo();
  return body.getUint32(at);
}

/** Reads the start of the file. Returns null if the header is not all there yet. */
export function readHeader(bytes: Bytes): Header | null {
  if (bytes.length >= 8 && String.fromCharCode(...bytes.subarray(4, 8)) !== 'ftyp')
    throw damagedVideo();
  const moov = [...boxes(viewOf(bytes))].find(({ type }) => type === 'moov');
  if (!moov) return null;
  const avcC = find(moov, ...CODEC_PATH, 'avcC');
  if (!avcC || avcC.body.byteLength < 4 || !find(moov, 'mvex')) throw damagedVideo();
  const profile = (avcC.body.getUint32(0) & 0xffffff).toString(16).padStart(6, '0');
  const mehd = find(moov, 'mvex', 'mehd');
  return {
    bytes: bytes.slice(0, moov.end),
    mimeType: `video/mp4; codecs="avc1.${profile}"`,
    duration: mehd ? timeIn(mehd) / TIMESCALE : 0,
  };
}

/** Reads the whole fragments in `bytes`, which are from `offset` in the file. */
export function readFragments(bytes: Bytes, offset: number): Fragment[] {
  const fragments: Fragment[] = [];
  let moof: Box | undefined;
  for (const box of boxes(viewOf(bytes))) {
    if (box.type === 'moof') moof = box;
    if (box.type !== 'mdat' || !moof) continue;
    const [tfdt, trun] = [find(moof, 'traf', 'tfdt'), find(moof, 'traf', 'trun')];
    if (!tfdt || !trun) throw damagedVideo();
    const time = timeIn(tfdt);
    fragments.push({
      offset: offset + moof.start,
      bytes: bytes.subarray(moof.start, box.end),
      t: time / TIMESCALE,
      end: (time + durationIn(trun)) / TIMESCALE,
      parameters: findParameterSets(box.body),
    });
    moof = undefined;
  }
  return fragments;
}

/** Whether `bytes` begin as a fragment does. A crash of the machine can leave zeros instead. */
export const startsFragment = (bytes: Bytes): boolean =>
  String.fromCharCode(...bytes.subarray(4, 8)) === 'moof';

export const offsetAfter = ({ offset, bytes }: Fragment): number => offset + bytes.length;

export function join(parts: readonly Uint8Array[]): Bytes {
  const joined = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export const joinFragments = (fragments: readonly Fragment[]): Bytes =>
  join(fragments.map(({ bytes }) => bytes));

/** Makes of a file's header the one that a file would have which began with these parameter sets. */
export function headerFor(header: Bytes, { sps, pps }: ParameterSets): Bytes {
  const copy = new Uint8Array(header);
  const moov = [...boxes(viewOf(copy))].find(({ type }) => type === 'moov');
  const [tkhd, avc1] = [find(moov, 'trak', 'tkhd'), find(moov, ...CODEC_PATH)];
  const avcC = find(avc1, 'avcC');
  if (!tkhd || !avc1 || !avcC || tkhd.body.byteLength < 8) throw damagedVideo();

  const [width, height] = pictureSize(sps);
  tkhd.body.setUint32(tkhd.body.byteLength - 8, width << 16);
  tkhd.body.setUint32(tkhd.body.byteLength - 4, height << 16);
  avc1.body.setUint32(24, (width << 16) | height);

  const sized = (unit: Uint8Array): number[] => [unit.length >> 8, unit.length & 0xff, ...unit];
  // Version 1, the profile and the level, lengths of four bytes, and one set of each kind.
  const settings = Uint8Array.of(
    1,
    ...sps.subarray(1, 4),
    0xff,
    0xe1,
    ...sized(sps),
    1,
    ...sized(pps),
  );
  const { byteOffset: start, byteLength: length } = avcC.body;
  const path = [...CODEC_PATH, 'avcC'];
  const grown = [moov, ...path.map((_, i) => find(moov, ...path.slice(0, i + 1)))];
  for (const { body } of grown.filter((box) => box !== undefined))
    viewOf(copy).setUint32(body.byteOffset - 8, 8 + body.byteLength + settings.length - length);
  return join([copy.subarray(0, start), settings, copy.subarray(start + length)]);
}
