/** Fetches the two files of a recording, through a link or from a folder on any server. */
import { parseLink } from '../connection/link';
import { ReplayError } from './errors';
import type { Bytes } from './mp4';
import { pause } from './pause';
import { WholeFile } from './whole-file';

export type FileName = 'video.mp4' | 'timeline.jsonl';

export interface Place {
  /** The URL of the files' folder, with a final slash. */
  folder: string;
  /** Null for a plain folder. */
  key: string | null;
  /** The URL of this module, for a download that includes the player. */
  player: string;
}

export interface Part {
  /** Fewer than were asked for only at the end of the file. */
  bytes: Bytes;
  /** The size of the file, if the server tells it. */
  total: number | null;
  /** What a gateway says of the recording. */
  state: string | null;
}

/** A part of 512 KiB takes this long at 70 kbit/s. */
const READ_TIMEOUT_MS = 60_000;
const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [500, 10_000];

export function placeOfLink(text: string): Place {
  const link = parseLink(text);
  if (!link) throw new ReplayError('This is not a link to a recording.');
  if (!link.key || !/^[!-~]+$/.test(link.key))
    throw new ReplayError('This link lacks its key. Copy the whole link, or ask for a new one.');
  return { folder: `${link.base}replay/`, key: link.key, player: `${link.base}porthole-replay.js` };
}

export function placeOfFolder(text: string): Place {
  const url = URL.canParse(text, document.baseURI) ? new URL(text, document.baseURI) : null;
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new ReplayError('The folder must be on a web server, such as python3 -m http.server.');
  const folder = url.origin + url.pathname.replace(/\/?$/, '/');
  return { folder, key: null, player: import.meta.url };
}

export class Source {
  /** False once the server has answered a range with the whole file. */
  hasRanges = true;
  readonly #wholeFiles = new Map<FileName, { file: WholeFile; state: string | null }>();

  /** `closed` ends every request. `onReach` is told whether the server answered a read. */
  constructor(
    readonly place: Place,
    private readonly closed: AbortSignal,
    private readonly onReach: (isReached: boolean) => void,
  ) {}

  /** Makes one request. Throws a ReplayError for a refusal that will last, or else a TypeError. */
  async open(name: FileName, signal: AbortSignal, range?: string): Promise<Response> {
    const { folder, key } = this.place;
    const response = await fetch(folder + name, {
      headers: { ...(key && { 'X-Auth-Token': key }), ...(range && { Range: `bytes=${range}` }) },
      cache: 'no-store',
      redirect: key ? 'error' : 'follow', // a redirect would take the key along
      signal,
    });
    const { ok, status } = response;
    if (ok || status === 416) return response;
    void response.body?.cancel();
    if (key && status === 401)
      throw new ReplayError('This link has expired or was revoked. Ask for a new one.', 'expired');
    if (status === 404)
      throw new ReplayError(
        key ? 'This recording was deleted.' : `There is no ${name} in ${folder}`,
      );
    if (status >= 500 || status === 408 || status === 429) throw new TypeError(`HTTP ${status}`);
    throw new ReplayError(`The server refused to send ${name} (HTTP ${status}).`);
  }

  /** Reads part of a file, and keeps trying while the server cannot be reached. */
  async read(name: FileName, start: number, length: number, signal = this.closed): Promise<Part> {
    for (let delay = FIRST_RETRY_MS; ; delay = Math.min(2 * delay, LONGEST_RETRY_MS)) {
      try {
        const part = await this.#readOnce(name, start, length, signal);
        signal.throwIfAborted();
        this.onReach(true);
        return part;
      } catch (error) {
        if (error instanceof ReplayError || signal.aborted) throw error;
        this.#wholeFiles.delete(name);
        this.onReach(false);
      }
      await pause(delay, signal);
    }
  }

  /** Drops what was downloaded whole, so that the next read sees the files as they are now. */
  forget(): void {
    this.#wholeFiles.clear();
  }

  async #readOnce(
    name: FileName,
    start: number,
    length: number,
    signal: AbortSignal,
  ): Promise<Part> {
    let whole = this.#wholeFiles.get(name);
    if (!whole) {
      // A whole file goes on downloading after this read, so only `closed` may end it then.
      const request = new AbortController();
      const abort = (): void => request.abort();
      const timer = setTimeout(abort, READ_TIMEOUT_MS);
      signal.throwIfAborted();
      signal.addEventListener('abort', abort);
      try {
        const response = await this.open(name, request.signal, `${start}-${start + length - 1}`);
        const { status, headers } = response;
        const state = headers.get('Porthole-Recording-State');
        if (status !== 200) {
          const body = new Uint8Array(await response.arrayBuffer());
          const total = /\/(\d+)$/.exec(headers.get('Content-Range') ?? '')?.[1];
          const bytes = status === 206 ? body : new Uint8Array();
          return { bytes, total: total ? Number(total) : null, state };
        }
        this.hasRanges = false;
        this.closed.addEventListener('abort', abort);
        this.#wholeFiles.set(name, (whole = { file: new WholeFile(response), state }));
      } finally {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
      }
    }
    return { bytes: await whole.file.read(start, length, signal), total: null, state: whole.state };
  }
}
