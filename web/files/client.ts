/** The gateway's routes for a page's files. It uses XMLHttpRequest, since fetch reports no upload's progress. */
import type { State } from '../state/types';
import { hexOf } from './names';

/** A network can fail without a word. This is twice what the gateway gives a silent upload. */
const STALL_TIMEOUT_MS = 120_000;

export interface Entry {
  name: string;
  path: string;
  path_hex: string | null;
  type: 'file' | 'dir' | 'other';
  size: number;
  modified: string;
}

export interface Listing {
  path: string;
  entries: Entry[];
  truncated: boolean;
}

export interface Watch {
  signal: AbortSignal;
  onProgress?: (moved: number, size: number) => void;
}

export const pathOf = (entry: Entry): string => entry.path_hex ?? hexOf(entry.path);

/** `code` is the gateway's, `http_STATUS` for a proxy's answer, or one of words.ts for a failure here. */
export class FileError extends Error {
  constructor(readonly code: string) {
    super(code);
  }
}

export const codeOf = (error: unknown): string =>
  error instanceof FileError ? error.code : 'unknown';

async function errorIn(answer: Blob, status: number): Promise<FileError> {
  try {
    return new FileError((JSON.parse(await answer.text()) as { error: FileError }).error.code);
  } catch {
    return new FileError(`http_${status}`);
  }
}

const parse = async <Value>(answer: Promise<Blob>): Promise<Value> =>
  JSON.parse(await (await answer).text()) as Value;

/** Paths are in hexadecimal, and the root's is empty. A call that fails or is aborted rejects. */
export class FileClient {
  constructor(private readonly connection: { readonly state: State }) {}

  list(path: string, watch: Watch): Promise<Listing> {
    return parse(this.#request('files/list', path, watch));
  }

  async exists(path: string, signal: AbortSignal): Promise<boolean> {
    try {
      await this.#request('files/info', path, { signal });
      return true;
    } catch (error) {
      if (codeOf(error) === 'file_not_found') return false;
      throw error;
    }
  }

  /** Fails with `file_exists` if the name is taken. */
  create(path: string, content: Blob, watch: Watch): Promise<Entry> {
    return parse(this.#request('files', path, watch, content));
  }

  read(path: string, watch: Watch): Promise<Blob> {
    return this.#request('files', path, watch);
  }

  async #request(route: string, path: string, watch: Watch, body?: Blob): Promise<Blob> {
    const { link, filesToken } = this.connection.state;
    watch.signal.throwIfAborted();
    if (!link || !filesToken) throw new FileError('unauthorized');
    const url = new URL(route, link.base);
    if (path) url.searchParams.set('path_hex', path);
    if (body) url.searchParams.set('overwrite', 'false');

    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    let stallTimer = setTimeout(abort, STALL_TIMEOUT_MS);
    request.open(body ? 'PUT' : 'GET', url);
    request.responseType = 'blob';
    request.setRequestHeader('X-Auth-Token', filesToken);
    (body ? request.upload : request).onprogress = ({ loaded, total }) => {
      clearTimeout(stallTimer);
      stallTimer = setTimeout(abort, STALL_TIMEOUT_MS);
      watch.onProgress?.(loaded, total);
    };
    watch.signal.addEventListener('abort', abort);
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(body);
    });
    clearTimeout(stallTimer);
    watch.signal.removeEventListener('abort', abort);

    const answer = request.response as Blob | null;
    if (!request.status || !answer) throw new FileError('network');
    if (request.status >= 300) throw await errorIn(answer, request.status);
    return answer;
  }
}
