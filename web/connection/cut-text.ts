/**
 * RFB's message that hands over clipboard text, in UTF-8. noVNC only announces text and keeps just
 * the latest, so of two quick pastes it would deliver the second twice.
 */
const CLIENT_CUT_TEXT = 6;
const PROVIDE_TEXT = 0x10000001;
const MAX_BLOCK = 0xffff;
const HEAD_SIZE = 12;

function adler32(bytes: Uint8Array): number {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return (high << 16) | low;
}

/**
 * Builds the message for a text. The protocol wants zlib, whose blocks are stored here without
 * compression, since a browser can only deflate asynchronously.
 */
export function provideText(text: string): Uint8Array {
  const plain = new TextEncoder().encode(`size${text}\0`);
  new DataView(plain.buffer).setUint32(0, plain.length - 4);

  const message = new Uint8Array(
    HEAD_SIZE + 2 + 5 * Math.ceil(plain.length / MAX_BLOCK) + plain.length + 4,
  );
  const view = new DataView(message.buffer);
  view.setUint8(0, CLIENT_CUT_TEXT);
  view.setInt32(4, 8 - message.length);
  view.setUint32(8, PROVIDE_TEXT);
  view.setUint16(HEAD_SIZE, 0x7801);
  for (
    let from = 0, to = HEAD_SIZE + 2;
    from < plain.length;
    from += MAX_BLOCK, to += 5 + MAX_BLOCK
  ) {
    const block = plain.subarray(from, from + MAX_BLOCK);
    view.setUint8(to, Number(from + block.length === plain.length));
    view.setUint16(to + 1, block.length, true);
    view.setUint16(to + 3, ~block.length, true);
    message.set(block, to + 5);
  }
  view.setUint32(message.length - 4, adler32(plain));
  return message;
}
