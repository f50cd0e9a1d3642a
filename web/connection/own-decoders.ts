/** Porthole's own kinds of rectangle, as decoders that noVNC can call. */
import type { Decoder, Display, Sock } from '@novnc/novnc';
import { type Box, TextRectDecoder } from '../decode/text-decoder';

export const ENCODING_TEXT = 0x50485458;
export const ENCODING_SMALL = 0x5048534d;
export const ENCODING_SHRINK_0 = 0x50485300;

/** Far more than the gateway writes for one rectangle. */
const MAX_RECT_BYTES = 16 << 20;
/** How long decoding may keep the page from its other work. */
const SLICE_MS = 8;

/** Paints a rectangle. It yields a promise wherever it has to wait for one. */
type Painter = (
  box: Box,
  bytes: Uint8Array<ArrayBuffer>,
  display: Display,
) => Iterator<Promise<unknown>>;

/** Reads a rectangle that is a length and that many bytes, and holds noVNC up until it is painted. */
class PausingDecoder implements Decoder {
  #painting?: Iterator<Promise<unknown>>;
  #isWaiting = false;

  constructor(
    private readonly paint: Painter,
    private readonly resume: () => void,
  ) {}

  decodeRect(
    x: number,
    y: number,
    width: number,
    height: number,
    sock: Sock,
    display: Display,
  ): boolean {
    if (this.#isWaiting) return false;
    if (!this.#painting) {
      if (sock.rQwait('rectangle', 4)) return false;
      const length = sock.rQshift32();
      if (
        !length ||
        length > MAX_RECT_BYTES ||
        x + width > display.width ||
        y + height > display.height
      )
        throw new RangeError('a rectangle has a wrong size');
      if (sock.rQwait('rectangle', length, 4)) return false;
      this.#painting = this.paint({ x, y, width, height }, sock.rQpeekBytes(length), display);
      sock.rQskipBytes(length - 1); // noVNC resumes only while a byte is waiting
    }
    const step = this.#painting.next();
    if (step.done) {
      this.#painting = undefined;
      sock.rQskipBytes(1);
      return true;
    }
    this.#isWaiting = true;
    void step.value.finally(() => {
      this.#isWaiting = false;
      this.resume();
    });
    return false;
  }
}

/** Unlike a timer, a message is neither delayed by 4 ms nor throttled. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

export function makeTextDecoder(resume: () => void): Decoder {
  const text = new TextRectDecoder();
  /** Rectangles that follow each other in one task share a slice. */
  let sliceEnd: number | undefined;
  function isSliceOver(): boolean {
    if (sliceEnd === undefined) queueMicrotask(() => (sliceEnd = undefined));
    sliceEnd ??= performance.now() + SLICE_MS;
    return performance.now() > sliceEnd;
  }
  return new PausingDecoder(function* (box, bytes, display) {
    const decoding = text.decode(box, bytes);
    let step;
    do if (isSliceOver()) yield nextTask();
    while (!(step = decoding.next()).done);
    for (const { x, y, width, height, pixels } of step.value)
      display.blitImage(x, y, width, height, new Uint8Array(pixels.buffer), 0);
  }, resume);
}

export function makeSmallDecoder(resume: () => void): Decoder {
  return new PausingDecoder(function* ({ x, y, width, height }, bytes, display) {
    let image: ImageBitmap | undefined;
    const decoded = createImageBitmap(new Blob([bytes], { type: 'image/jpeg' }));
    yield Promise.all([decoded.then((bitmap) => (image = bitmap)), display.flush()]).catch(String);
    if (!image) throw new RangeError('a small rectangle is no JPEG');
    // In blocks, which the page shrinks back to the JPEG's own pixels.
    display._drawCtx.imageSmoothingEnabled = false;
    display._drawCtx.drawImage(image, x, y, width, height);
    display._damage(x, y, width, height);
    image.close();
  }, resume);
}
