// The clipboard's images, for a scripted viewer: Porthole's own messages, and files to send in them.
import { until } from './process.mjs';

export const CLIPBOARD_IMAGES = 0x50484349;
export const IMAGE_PIECE = 80;
export const PIECE_SIZE = 256 * 1024;

function head(type, value) {
  const bytes = Buffer.of(type, 0, 0, 0, 0, 0, 0, 0);
  bytes.writeUInt32BE(value, 4);
  return bytes;
}

export const pasteImage = (png, size = png.length) => Buffer.concat([head(80, size), png]);
export const nextPiece = (number) => head(81, number);

/** A file that starts as a PNG does, which is all that the gateway reads, and then repeats the text. */
export function imageOf(text, size = 1000) {
  const file = Buffer.alloc(size, text);
  file.write('\x89PNG\r\n\x1a\n\0\0\0\r', 'latin1');
  return file;
}

/** The pieces that a viewer has been sent, without the empty one that greets it. */
export const piecesOf = (viewer) =>
  viewer.notices.filter(({ type, size }) => type === IMAGE_PIECE && size > 0);

/** Waits for the first piece of an image and asks for the others. The viewer then forgets them. */
export async function receiveImage(viewer) {
  const { number, size } = await until('an image', () => piecesOf(viewer)[0]);
  const pieces = () => piecesOf(viewer).map(({ data }) => data);
  const askForMore = () => {
    const { offset, data } = piecesOf(viewer).at(-1);
    if (offset + data.length < size) viewer.send(nextPiece(number));
  };
  viewer.onImagePiece = askForMore;
  askForMore();
  await until('all of it', () => pieces().reduce((sum, { length }) => sum + length, 0) >= size);
  const image = Buffer.concat(pieces());
  viewer.onImagePiece = () => {};
  viewer.notices = [];
  return image;
}
