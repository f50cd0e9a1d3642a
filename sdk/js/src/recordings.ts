/** Recordings of the screen, and of what the agent did. */
import { downloadReader, downloadStream } from './download.js';
import { InvalidArgumentError, PortholeError } from './errors.js';
import { type Exchange, readAll } from './exchange.js';
import type { Recording, RecordingFile, WindowId } from './models.js';
import type { Fields, Transport } from './transport.js';
import type { Turns } from './turns.js';

interface ReadOptions {
  /** The first byte to give. */
  offset?: number;
  signal?: AbortSignal;
}

function pathOf(id: string): string {
  if (['', '.', '..'].includes(id))
    throw new InvalidArgumentError(`'${id}' is not the id of a recording`);
  return `/recordings/${encodeURIComponent(id)}`;
}

/** A call that a private turn holds up goes on after it. */
export class Recordings {
  constructor(
    private readonly transport: Transport,
    private readonly turns: Turns,
  ) {}

  /** Starts to record the desktop, or that window alone. */
  start({ windowId, label }: { windowId?: WindowId; label?: string } = {}): Promise<Recording> {
    return this.#call('POST', '/recordings', { window: windowId, label });
  }

  /** Ends a recording, and resolves once its files are whole. */
  async stop(id: string): Promise<Recording> {
    return this.#call('POST', `${pathOf(id)}/stop`, {});
  }

  async list(): Promise<Recording[]> {
    return (await this.#call<{ recordings: Recording[] }>('GET', '/recordings')).recordings;
  }

  async get(id: string): Promise<Recording> {
    return this.#call('GET', pathOf(id));
  }

  /** Removes a recording that has ended, with its files. */
  async delete(id: string): Promise<void> {
    await this.#call('DELETE', pathOf(id));
  }

  /** One of the two files as a stream, from byte `offset` to where it ends now. */
  async open(
    id: string,
    name: RecordingFile,
    options: ReadOptions = {},
  ): Promise<ReadableStream<Uint8Array>> {
    const exchange = await this.#request(id, name, options);
    return exchange ? downloadStream(exchange) : new Blob().stream();
  }

  /** As `open`, and reads all of it. */
  async read(id: string, name: RecordingFile, options: ReadOptions = {}): Promise<Uint8Array> {
    const exchange = await this.#request(id, name, options);
    return exchange ? readAll(downloadReader(exchange)) : new Uint8Array();
  }

  /** Gives null if the file has nothing from `offset` on. */
  async #request(
    id: string,
    name: string,
    { offset = 0, signal }: ReadOptions,
  ): Promise<Exchange | null> {
    if (name !== 'video.mp4' && name !== 'timeline.jsonl')
      throw new InvalidArgumentError(`name must be video.mp4 or timeline.jsonl, not '${name}'`);
    if (!Number.isSafeInteger(offset) || offset < 0)
      throw new InvalidArgumentError(`offset must be 0 or more bytes, not ${offset}`);
    const path = `${pathOf(id)}/${name}`;
    const headers = offset ? { Range: `bytes=${offset}-` } : undefined;
    let exchange;
    try {
      exchange = await this.turns.look(
        () => this.transport.open('GET', path, {}, { headers, signal }),
        signal,
      );
    } catch (error) {
      if (error instanceof PortholeError && error.status === 416) return null;
      throw error;
    }
    if (!offset || exchange.status === 206) return exchange;
    exchange.close();
    throw new PortholeError('a proxy has dropped the Range header', 'bad_answer', exchange.status);
  }

  #call<Result>(method: string, path: string, fields?: Fields): Promise<Result> {
    return this.turns.look(() => this.transport.call<Result>(method, path, fields));
  }
}
