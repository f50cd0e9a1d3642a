// A viewer that a test can script byte by byte. It paints no JPEG, H.264 or encoding of
// Porthole's own, but keeps their bytes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { inflateSync } from 'node:zlib';
import WebSocket from 'ws';
import { IMAGE_PIECE } from './images.mjs';
import { defer, until } from './process.mjs';
import { ByteQueue, ENCODING, FENCE, MESSAGE } from './wire.mjs';

const USUAL = ['tight', 'copyRect', 'lastRect', 'desktopSize', 'fence', 'continuousUpdates'];

/** Resolves once it is open. Rejects with the HTTP `status` and `body` of a refusal. */
export function openSocket(scope, url, { protocols = [], ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  socket.input = new ByteQueue();
  socket.on('message', (data) => socket.input.push(data));
  socket.on('close', (code, reason) => {
    socket.closure = { code, reason: reason.toString() };
    socket.input.end();
  });
  socket.untilClosed = (timeoutMs) => until('the socket to close', () => socket.closure, timeoutMs);
  defer(scope, () => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.on('open', () => resolve(socket)).on('error', reject);
    socket.on('unexpected-response', async (_, response) => {
      const body = Buffer.concat(await response.toArray()).toString();
      reject(
        Object.assign(new Error(`refused: ${response.statusCode} ${body}`), {
          status: response.statusCode,
          body,
        }),
      );
    });
  });
}

export class Viewer {
  /** Every update, as a list of `{ x, y, width, height, encoding, data }`. */
  updates = [];
  /** Every other message from the server, as `{ type, ... }`. */
  notices = [];
  /** Called after each update. */
  onUpdate = () => {};
  /** Called after each piece of a copied image. */
  onImagePiece = () => {};
  /** Bytes. */
  sent = 0;
  #failure;
  #continuous = false;

  /** With `manual`, it sends nothing after the handshake unless the test does. */
  static async connect(scope, url, { encodings = USUAL, manual = false, ...options } = {}) {
    const viewer = new Viewer(await openSocket(scope, url, options), manual);
    await viewer.#greet();
    if (!manual) {
      viewer.setEncodings(encodings);
      viewer.request(false);
    }
    viewer.#listen().catch((error) => (viewer.#failure = error.isClosure ? undefined : error));
    defer(scope, () => assert.ifError(viewer.#failure));
    return viewer;
  }

  constructor(socket, manual) {
    Object.assign(this, { socket, manual, input: socket.input, bytesPerPixel: 4 });
  }

  async #greet() {
    assert.equal(String(await this.input.read(12)), 'RFB 003.008\n');
    this.send(Buffer.from('RFB 003.008\n\x01\x01'));
    assert.deepEqual([...(await this.input.read(6))], [1, 1, 0, 0, 0, 0]);
    const init = await this.input.read(24);
    this.#resize(init.readUInt16BE(0), init.readUInt16BE(2));
    await this.input.read(init.readUInt32BE(20));
  }

  send(...messages) {
    const bytes = Buffer.concat(messages);
    this.sent += bytes.length;
    this.socket.send(bytes);
  }

  setEncodings(names) {
    this.send(MESSAGE.encodings(names.map((name) => ENCODING[name] ?? name)));
  }

  request(incremental, area = [0, 0, this.width, this.height]) {
    this.send(MESSAGE.request(incremental, area));
  }

  tap(...keysyms) {
    this.send(
      ...keysyms.flatMap((keysym) => [MESSAGE.key(keysym, true), MESSAGE.key(keysym, false)]),
    );
  }

  chord(...keysyms) {
    const presses = keysyms.map((keysym) => MESSAGE.key(keysym, true));
    this.send(...presses, ...keysyms.map((keysym) => MESSAGE.key(keysym, false)).reverse());
  }

  type(text) {
    this.send(
      ...[...text]
        .map((c) => c.codePointAt(0))
        .flatMap((code) => {
          const keysym = code < 0x100 ? code : 0x1000000 + code;
          return [MESSAGE.key(keysym, true), MESSAGE.key(keysym, false)];
        }),
    );
  }

  click(x, y, button = 1) {
    this.send(
      MESSAGE.pointer(x, y),
      MESSAGE.pointer(x, y, 1 << (button - 1)),
      MESSAGE.pointer(x, y),
    );
  }

  /** Resolves once the gateway has handled everything that was sent before. */
  async sync() {
    const payload = Buffer.from(`sync ${this.notices.length}`);
    this.send(MESSAGE.fence(FENCE.request | FENCE.blockBefore, payload));
    await until('a fence to come back', () =>
      this.notices.some((notice) => notice.payload?.equals(payload)),
    );
  }

  async close() {
    this.socket.terminate();
    if (!this.socket.closure) await once(this.socket, 'close');
  }

  picture() {
    assert.ifError(this.#failure);
    return { width: this.width, height: this.height, rgb: Buffer.from(this.rgb) };
  }

  /** Every rectangle so far that has this encoding. */
  rects(name) {
    return this.updates.flat().filter(({ encoding }) => encoding === (ENCODING[name] ?? name));
  }

  #resize(width, height) {
    if (width !== this.width || height !== this.height) {
      Object.assign(this, { width, height, rgb: Buffer.alloc(3 * width * height) });
    }
  }

  async #listen() {
    for (;;) {
      const type = await this.input.u8();
      if (type === 0) await this.#readUpdate();
      else
        this.notices.push({
          type,
          updatesBefore: this.updates.length,
          ...(await this.#readNotice(type)),
        });
      if (type === IMAGE_PIECE) this.onImagePiece();
    }
  }

  async #readNotice(type) {
    if (type === 1)
      return { colours: await this.input.read(6 * (await this.input.read(5)).readUInt16BE(3)) };
    if (type === 3) {
      const length = (await this.input.read(7)).readInt32BE(3);
      if (length >= 0) return { data: await this.input.read(length) };
      return { flags: await this.input.u32(), data: await this.input.read(-length - 4) };
    }
    if (type === IMAGE_PIECE) {
      const head = await this.input.read(19);
      const [number, size, offset, length] = [3, 7, 11, 15].map((at) => head.readUInt32BE(at));
      return { number, size, offset, data: await this.input.read(length) };
    }
    if (type === 150) {
      if (!this.manual)
        this.send(MESSAGE.continuous((this.#continuous = true), [0, 0, this.width, this.height]));
      return {};
    }
    assert.equal(type, 248, 'an unknown message');
    const flags = (await this.input.read(7)).readUInt32BE(3);
    const payload = await this.input.read(await this.input.u8());
    if (flags & FENCE.request) this.send(MESSAGE.fence(flags & 3, payload));
    return { flags, payload };
  }

  async #readUpdate() {
    const rects = [];
    for (let left = (await this.input.read(3)).readUInt16BE(1); left > 0; left--) {
      const head = await this.input.read(12);
      const [x, y, width, height] = [0, 2, 4, 6].map((at) => head.readUInt16BE(at));
      const rect = { x, y, width, height, encoding: head.readInt32BE(8) };
      rects.push(rect);
      if (rect.encoding === ENCODING.lastRect) break;
      rect.data = await this.#readRect(rect);
    }
    this.updates.push(rects);
    this.onUpdate();
    if (!this.manual && !this.#continuous) this.request(true);
  }

  async #readRect(rect) {
    const area = rect.width * rect.height;
    switch (rect.encoding) {
      case ENCODING.raw: {
        const data = await this.input.read(this.bytesPerPixel * area);
        if (this.bytesPerPixel === 4) this.#paint(rect, (i) => data.readUIntLE(4 * i, 3));
        return this.manual ? data : undefined;
      }
      case ENCODING.copyRect:
        return this.#copy(rect, await this.input.read(4));
      case ENCODING.tight:
        return this.#readTight(rect);
      case ENCODING.h264:
        return this.input.read((await this.input.read(8)).readUInt32BE(0));
      case ENCODING.text:
      case ENCODING.small:
        return this.input.read(await this.input.u32());
      case ENCODING.extendedDesktopSize:
        await this.input.read(16 * (await this.input.read(4))[0]);
        return this.#resize(rect.width, rect.height);
      case ENCODING.desktopSize:
        return this.#resize(rect.width, rect.height);
      case ENCODING.cursor:
        return this.input.read(4 * area + Math.ceil(rect.width / 8) * rect.height);
      case ENCODING.desktopName:
        return String(await this.input.read(await this.input.u32()));
      case ENCODING.alphaCursor:
        return this.input.read(4 + 4 * area);
      case ENCODING.extendedMouseButtons:
        return undefined;
      default:
        assert.fail(`encoding ${rect.encoding} was not asked for`);
    }
  }

  #paint({ x, y, width, height }, colourOf) {
    assert.ok(x + width <= this.width && y + height <= this.height, 'a rectangle lies outside');
    for (let row = 0; row < height; row++) {
      for (let column = 0, at = 3 * ((y + row) * this.width + x); column < width; column++) {
        const colour = colourOf(row * width + column, column, row);
        this.rgb[at++] = colour >> 16;
        this.rgb[at++] = colour >> 8;
        this.rgb[at++] = colour;
      }
    }
  }

  #copy(rect, source) {
    const before = Buffer.from(this.rgb);
    for (let row = 0; row < rect.height; row++) {
      const from = 3 * ((source.readUInt16BE(2) + row) * this.width + source.readUInt16BE(0));
      before.copy(
        this.rgb,
        3 * ((rect.y + row) * this.width + rect.x),
        from,
        from + 3 * rect.width,
      );
    }
  }

  async #readFiltered(size) {
    return size < 12 ? this.input.read(size) : inflateSync(await this.#readCompact());
  }

  async #readCompact() {
    let length = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      const byte = await this.input.u8();
      more = shift < 14 && byte > 127;
      length |= (more ? byte & 127 : byte) << shift;
    }
    return this.input.read(length);
  }

  async #readTight(rect) {
    const control = await this.input.u8();
    if (control === 0x80) {
      const colour = (await this.input.read(3)).readUIntBE(0, 3);
      return this.#paint(rect, () => colour);
    }
    if (control === 0x90) return this.#readCompact();
    if (control === 0x01) {
      const data = await this.#readFiltered(3 * rect.width * rect.height);
      return this.#paint(rect, (i) => data.readUIntBE(3 * i, 3));
    }
    assert.deepEqual([control, await this.input.u8()], [0x41, 1]);
    const count = (await this.input.u8()) + 1;
    const palette = await this.input.read(3 * count);
    const stride = count === 2 ? Math.ceil(rect.width / 8) : rect.width;
    const data = await this.#readFiltered(stride * rect.height);
    const index = (i, x, y) =>
      count === 2 ? (data[y * stride + (x >> 3)] >> (7 - (x & 7))) & 1 : data[i];
    return this.#paint(rect, (...place) => palette.readUIntBE(3 * index(...place), 3));
  }
}
