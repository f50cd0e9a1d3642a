/** One request and its answer, with a limit on how long the other side may be silent. */
import { abortWith, after, unlessAborted } from './timers.js';

/** Gives the next part of a body, or undefined at its end. */
export type Reader = () => Promise<Uint8Array | undefined>;

export async function readAll(read: Reader): Promise<Uint8Array> {
  const parts = [];
  for (let part; (part = await read());) parts.push(part);
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const part of parts) {
    whole.set(part, filled);
    filled += part.length;
  }
  return whole;
}

export class Exchange {
  status = 0;
  headers = new Headers();
  hasTimedOut = false;
  /** Set by whatever made the request, once the answer has begun. */
  body: Reader = () => Promise.resolve(undefined);
  readonly #controller = new AbortController();
  /** Aborts when the caller does, when the time runs out, and at `close`. */
  readonly signal = this.#controller.signal;
  readonly #leaveCaller: () => void;

  constructor(
    public timeoutMs: number,
    readonly callersSignal?: AbortSignal,
  ) {
    this.#leaveCaller = abortWith(this.#controller, callersSignal);
  }

  /** Waits for something that the other side has to do, for no longer than the limit. */
  timed<Result>(work: Promise<Result>): Promise<Result> {
    const callOff = after(this.timeoutMs, () => {
      this.hasTimedOut = true;
      this.#controller.abort(new Error('timed out'));
    });
    return unlessAborted(work, this.signal).finally(callOff);
  }

  async fetch(url: string, request: RequestInit): Promise<void> {
    const { status, headers, body } = await this.timed(
      fetch(url, { ...request, redirect: 'manual', signal: this.signal }),
    );
    const reader = body?.getReader();
    this.status = status;
    this.headers = headers;
    this.body = async () => (await reader?.read())?.value;
  }

  /** Gives the next part of the answer's body. At its end, or at a failure, it closes. */
  async read(): Promise<Uint8Array | undefined> {
    let part;
    try {
      return (part = await this.timed(this.body()));
    } finally {
      if (!part) this.close();
    }
  }

  close(): void {
    this.#leaveCaller();
    this.#controller.abort();
  }
}
