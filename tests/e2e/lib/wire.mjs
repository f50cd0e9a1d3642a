// RFB's numbers, and a viewer's messages as bytes.
import { deflateSync } from 'node:zlib';

export const ENCODING = {
  raw: 0,
  copyRect: 1,
  tight: 7,
  h264: 50,
  text: 0x50485458,
  small: 0x5048534d,
  shrink5: 0x50485305,
  quality6: -26,
  desktopSize: -223,
  lastRect: -224,
  cursor: -239,
  desktopName: -307,
  extendedDesktopSize: -308,
  fence: -312,
  continuousUpdates: -313,
  alphaCursor: -314,
  extendedMouseButtons: -316,
  extendedClipboard: -1063131698,
};

export const KEY = { shift: 0xffe1, control: 0xffe3, alt: 0xffe9, tab: 0xff09, enter: 0xff0d };
export const CUT = { text: 1, request: 1 << 25, notify: 1 << 27, provide: 1 << 28 };
export const FENCE = { blockBefore: 1, blockAfter: 2, syncNext: 4, request: 0x80000000 };

const u16 = (value) => [(value >> 8) & 255, value & 255];
const u32 = (value) => [...u16(value >> 16), ...u16(value)];
const bytes = (...parts) => Buffer.from(parts.flat(2).map(Number));

export const MESSAGE = {
  format: ({
    bits = 32,
    depth = 24,
    bigEndian = false,
    trueColour = true,
    max = [255, 255, 255],
    shift,
  }) => bytes(0, 0, 0, 0, bits, depth, bigEndian, trueColour, max.map(u16), shift, 0, 0, 0),
  encodings: (list) => bytes(2, 0, u16(list.length), list.map(u32)),
  request: (incremental, area) => bytes(3, incremental, area.map(u16)),
  key: (keysym, down) => bytes(4, down, 0, 0, u32(keysym)),
  pointer: (x, y, buttons = 0) => bytes(5, buttons, u16(x), u16(y)),
  /** For a viewer that has offered extendedMouseButtons. */
  extendedPointer: (x, y, buttons) =>
    bytes(5, 0x80 | (buttons & 0x7f), u16(x), u16(y), buttons >> 7),
  cutText: (text) =>
    Buffer.concat([bytes(6, 0, 0, 0, u32(text.length)), Buffer.from(text, 'latin1')]),
  extendedCut(action, text) {
    const utf8 = Buffer.from(`${text}\0`);
    const data =
      text === undefined
        ? Buffer.of()
        : deflateSync(Buffer.concat([bytes(u32(utf8.length)), utf8]));
    return Buffer.concat([bytes(6, 0, 0, 0, u32(-4 - data.length), u32(action | CUT.text)), data]);
  },
  continuous: (enable, area) => bytes(150, enable, area.map(u16)),
  fence: (flags, payload = []) => bytes(248, 0, 0, 0, u32(flags), payload.length, [...payload]),
  resize: (width, height) =>
    bytes(251, 0, u16(width), u16(height), 1, 0, u32(1), [0, 0, width, height].map(u16), u32(0)),
};

/** Bytes that arrive in pieces, read in other pieces. */
export class ByteQueue {
  #chunks = [];
  #length = 0;
  #wake = () => {};
  #ended = false;

  push(chunk) {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    this.#wake();
  }

  end() {
    this.#ended = true;
    this.#wake();
  }

  async read(count) {
    while (this.#length < count) {
      if (this.#ended) throw Object.assign(new Error('the connection closed'), { isClosure: true });
      await new Promise((resolve) => (this.#wake = resolve));
    }
    if (count === 0) return Buffer.alloc(0);
    if (this.#chunks[0].length < count) this.#chunks = [Buffer.concat(this.#chunks)];
    const taken = this.#chunks[0].subarray(0, count);
    this.#chunks[0] = this.#chunks[0].subarray(count);
    if (this.#chunks[0].length === 0) this.#chunks.shift();
    this.#length -= count;
    return taken;
  }

  async u8() {
    return (await this.read(1))[0];
  }

  async u32() {
    return (await this.read(4)).readUInt32BE();
  }
}
