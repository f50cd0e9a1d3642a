/** The body of an upload, which is read a part at a time. */
import { InvalidArgumentError } from './errors.js';
import { readAll } from './exchange.js';
import type { FileData } from './options.js';

/** A longer body is sent only once the gateway has agreed to take it. */
const SMALL_BYTES = 64 * 1024;
/** The most that is sent between two looks for a refusal. */
const PART_BYTES = 256 * 1024;

const isNode = Boolean(
  (globalThis as { process?: { versions?: { node?: string } } }).process?.versions?.node,
);

export function asBytes(data: unknown): Uint8Array {
  if (typeof data === 'string') return new TextEncoder().encode(data);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new InvalidArgumentError('data must be a string or bytes');
}

async function* partsOfStream(stream: ReadableStream<unknown>): AsyncGenerator {
  const reader = stream.getReader();
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel();
  }
}

export class Upload {
  /** False once a stream has been read from. */
  canRepeat = true;
  /** Whether the data's own source has thrown. */
  hasFailed = false;
  /** Undefined for a stream. */
  readonly size?: number;
  readonly #open: () => AsyncIterable<unknown> | Iterable<unknown>;

  constructor(data: FileData) {
    const methods = Object(data) as object;
    if (data instanceof Blob) {
      this.size = data.size;
      this.#open = () => partsOfStream(data.stream());
    } else if ('getReader' in methods) {
      this.#open = () => partsOfStream(data as ReadableStream);
    } else if (Symbol.asyncIterator in methods) {
      this.#open = () => data as AsyncIterable<unknown>;
    } else {
      const bytes = asBytes(data);
      this.size = bytes.length;
      this.#open = () => [bytes];
    }
  }

  /** Outside Node, a body is always collected and sent whole. */
  get needsStreaming(): boolean {
    return isNode && (this.size ?? Infinity) > SMALL_BYTES;
  }

  async *parts(): AsyncGenerator<Uint8Array, undefined> {
    this.canRepeat = this.size !== undefined;
    try {
      for await (const data of this.#open()) {
        const bytes = asBytes(data);
        for (let start = 0; start < bytes.length; start += PART_BYTES)
          yield bytes.subarray(start, start + PART_BYTES);
      }
    } catch (error) {
      this.hasFailed = true;
      throw error;
    }
  }

  whole(): Promise<Uint8Array> {
    const parts = this.parts();
    return readAll(async () => (await parts.next()).value);
  }
}
