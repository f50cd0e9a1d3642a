/** A file from a server that knows no ranges. Its start can be read while the rest downloads. */
import type { Bytes } from './mp4';
import { nextEvent } from './pause';

/** The browser may keep a Blob on disk, so bytes move into one whenever this many have come. */
const BLOB_STEP_BYTES = 8 << 20;

export class WholeFile {
  readonly #progress = new EventTarget();
  #stored = new Blob();
  #recent: Bytes[] = [];
  #size = 0;
  #state: 'loading' | 'whole' | 'broken' = 'loading';

  constructor(response: Response) {
    void this.#download(response);
  }

  /** Waits for those bytes, or for the end of the file. Throws if the download broke before them. */
  async read(start: number, length: number, signal: AbortSignal): Promise<Bytes> {
    const end = start + length;
    while (this.#size < end && this.#state === 'loading')
      await nextEvent(this.#progress, 'progress', signal);
    if (this.#size < end && this.#state === 'broken') throw new TypeError('the download broke');
    this.#store();
    return new Uint8Array(await this.#stored.slice(start, end).arrayBuffer());
  }

  async #download({ body }: Response): Promise<void> {
    try {
      const reader = body?.getReader();
      for (let part; (part = (await reader?.read())?.value);) {
        this.#recent.push(part);
        this.#size += part.length;
        if (this.#size - this.#stored.size >= BLOB_STEP_BYTES) this.#store();
        this.#progress.dispatchEvent(new Event('progress'));
      }
      this.#state = 'whole';
    } catch {
      this.#state = 'broken';
    }
    this.#progress.dispatchEvent(new Event('progress'));
  }

  #store(): void {
    if (this.#recent.length > 0) this.#stored = new Blob([this.#stored, ...this.#recent.splice(0)]);
  }
}
