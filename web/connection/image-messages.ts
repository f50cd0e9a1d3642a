/** Porthole's own RFB messages, which carry the clipboard's images as PNG files. */
import type { Sock } from '@novnc/novnc';

export const ENCODING_CLIPBOARD_IMAGES = 0x50484349;
export const IMAGE_PIECE = 80;
export const MAX_IMAGE_BYTES = 16 << 20; // the gateway's limit
const PASTE_IMAGE = 80;
const NEXT_IMAGE_PIECE = 81;
const PIECE_HEAD_SIZE = 20;

function head(type: number, value: number): Uint8Array {
  const bytes = Uint8Array.of(type, 0, 0, 0, 0, 0, 0, 0);
  new DataView(bytes.buffer).setUint32(4, value);
  return bytes;
}

/** The message that hands over an image, in parts. */
export const pasteImage = (png: Uint8Array): Uint8Array[] => [head(PASTE_IMAGE, png.length), png];

export interface ImageListener {
  /** The gateway has said that it carries images. */
  onImagesCarried(): void;
  /** An image was copied in the sandbox. The promise stays open if the rest of it never comes. */
  onImageCopied(png: Promise<Blob>): void;
}

/** Puts a copied image together, and asks for each of its pieces after the first. */
export class ImageReceiver {
  #image?: { number: number; length: number; pieces: BlobPart[]; resolve(png: Blob): void };

  constructor(
    private readonly send: (bytes: Uint8Array) => void,
    private readonly listener: ImageListener,
  ) {}

  /** Reads a message that starts with IMAGE_PIECE. Returns false, and reads none, if it is not whole. */
  read(sock: Sock): boolean {
    if (sock.rQwait('image', PIECE_HEAD_SIZE)) return false;
    sock.rQskipBytes(4);
    const number = sock.rQshift32();
    const size = sock.rQshift32();
    const offset = sock.rQshift32();
    const length = sock.rQshift32();
    if (size > MAX_IMAGE_BYTES || offset + length > size)
      throw new RangeError('a piece of an image has a wrong size');
    if (sock.rQwait('image', length, PIECE_HEAD_SIZE)) return false;
    const bytes = sock.rQpeekBytes(length);
    sock.rQskipBytes(length);
    if (size) this.#add(number, size, offset, bytes);
    else this.listener.onImagesCarried();
    return true;
  }

  #add(number: number, size: number, offset: number, bytes: Uint8Array<ArrayBuffer>): void {
    if (offset === 0) {
      this.listener.onImageCopied(
        new Promise((resolve) => (this.#image = { number, length: 0, pieces: [], resolve })),
      );
    }
    const image = this.#image;
    if (image?.number !== number || image.length !== offset) return;
    image.pieces.push(bytes);
    image.length += bytes.length;
    if (image.length < size) return this.send(head(NEXT_IMAGE_PIECE, number));
    this.#image = undefined;
    image.resolve(new Blob(image.pieces, { type: 'image/png' }));
  }
}
