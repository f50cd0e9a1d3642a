/** Reads, converts and compares the clipboard's images. */

/** The largest screen's. A small file may claim far more, and exhaust a browser that decodes it. */
const MAX_PIXELS = 8192 * 8192;
/** PNG's signature, and the head of the chunk that comes first and has the width and the height. */
const PNG_START = '\x89PNG\r\n\x1a\n\0\0\0\rIHDR';

/** The width times the height of a PNG file, or undefined if it is none. */
async function countPixels(file: Blob): Promise<number | undefined> {
  const head = new Uint8Array(await file.slice(0, PNG_START.length + 8).arrayBuffer());
  if (head.length < PNG_START.length + 8 || !String.fromCharCode(...head).startsWith(PNG_START))
    return undefined;
  const size = new DataView(head.buffer, PNG_START.length);
  return size.getUint32(0) * size.getUint32(4);
}

/** Whether a file from the sandbox is a PNG of a size that is safe to decode. */
export async function isSafePng(file: Blob): Promise<boolean> {
  return ((await countPixels(file)) ?? Infinity) <= MAX_PIXELS;
}

async function draw(file: Blob): Promise<OffscreenCanvasRenderingContext2D> {
  const bitmap = await createImageBitmap(file);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
  context?.drawImage(bitmap, 0, 0);
  bitmap.close();
  if (!context) throw new RangeError('the image is too large for a canvas');
  return context;
}

/** Gives a PNG file as it is, and converts any other image. Rejects if the browser cannot read it. */
export async function toPng(file: Blob): Promise<Blob> {
  return (await countPixels(file)) ? file : (await draw(file)).canvas.convertToBlob();
}

async function readPixels(png: Blob): Promise<{ width: number; pixels: Uint32Array }> {
  const context = await draw(png);
  const { width, height } = context.canvas;
  return { width, pixels: new Uint32Array(context.getImageData(0, 0, width, height).data.buffer) };
}

/** Whether two PNG files show the same. A browser encodes anew what is put on its clipboard. */
export async function isSameImage(one: Blob, other: Blob): Promise<boolean> {
  try {
    if ((await countPixels(one)) !== (await countPixels(other))) return false;
    const [a, b] = await Promise.all([readPixels(one), readPixels(other)]);
    return a.width === b.width && a.pixels.every((pixel, i) => pixel === b.pixels[i]);
  } catch {
    return false;
  }
}
