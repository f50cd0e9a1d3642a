/** Listing a folder, and watching it by comparing one listing with the next. */
import { InvalidArgumentError, PortholeError, TimeoutError } from './errors.js';
import type { RequestOptions, WatchOpts } from './options.js';
import { type Entry, pathField, readEntry } from './paths.js';
import { DEFAULT_TIMEOUT_MS } from './process.js';
import { type EntryInfo, FileType, type FilesystemEvent, FilesystemEventType } from './results.js';
import type { Sandbox } from './sandbox.js';
import { abortWith, pause } from './timers.js';

/** The deepest listing that the gateway gives. */
const MAX_DEPTH = 32;
/** The pause between two listings of a watched folder. */
const WATCH_PAUSE_MS = 250;

/** Entries by their paths below the folder. */
type Listing = Map<string, EntryInfo>;
export type OnEvent = (event: FilesystemEvent) => unknown;

/** Throws if the gateway left some entries out. */
export async function listFolder(
  sandbox: Sandbox,
  path: string,
  depth: number,
  options: RequestOptions,
): Promise<Listing> {
  if (depth < 1) throw new InvalidArgumentError('depth must be 1 or more');
  const answer = await sandbox.look<{ path: string; entries: Entry[]; truncated: boolean }>(
    '/files/list',
    { ...pathField(path), depth },
    options,
  );
  if (answer.truncated)
    throw new PortholeError(
      'the folder has more entries than the gateway lists at once',
      'too_many_entries',
    );
  // Counting names works even where the folder's own path is not UTF-8.
  const above = answer.path.replace(/\/$/, '').split('/').length;
  const entries = answer.entries.map(readEntry);
  return new Map(entries.map((entry) => [entry.path.split('/').slice(above).join('/'), entry]));
}

function compare(old?: EntryInfo, now?: EntryInfo): FilesystemEventType[] {
  const isSame = old && now && old.type === now.type;
  const isWritten = isSame
    ? old.size !== now.size || old.modifiedTime.getTime() !== now.modifiedTime.getTime()
    : now?.size;
  const types = [];
  if (old && !isSame) types.push(FilesystemEventType.REMOVE);
  if (now && !isSame) types.push(FilesystemEventType.CREATE);
  if (now?.type === FileType.FILE && isWritten) types.push(FilesystemEventType.WRITE);
  if (isSame && old.mode !== now.mode) types.push(FilesystemEventType.CHMOD);
  return types;
}

function* changes(old: Listing, now: Listing, includeEntry = false): Generator<FilesystemEvent> {
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    for (const type of compare(old.get(name), now.get(name))) {
      const hasEntry = includeEntry && type !== FilesystemEventType.REMOVE;
      yield { name, type, entry: hasEntry ? now.get(name) : undefined };
    }
  }
}

/** A watch keeps Node from exiting until it is stopped or its time has run out. */
export class WatchHandle {
  readonly #controller = new AbortController();

  private constructor(
    private readonly list: (signal: AbortSignal) => Promise<Listing>,
    private readonly options: WatchOpts,
  ) {}

  static async start(
    sandbox: Sandbox,
    path: string,
    onEvent: OnEvent,
    options: WatchOpts,
  ): Promise<WatchHandle> {
    const list = (signal?: AbortSignal): Promise<Listing> =>
      listFolder(sandbox, path, options.recursive ? MAX_DEPTH : 1, { ...options, signal });
    const first = await list(options.signal);
    const handle = new WatchHandle(list, options);
    handle.#run(first, onEvent).catch(() => undefined); // an error of onExit has nowhere to go
    return handle;
  }

  stop(): Promise<void> {
    this.#controller.abort();
    return Promise.resolve();
  }

  async #run(known: Listing, onEvent: OnEvent): Promise<void> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS, includeEntry, onExit } = this.options;
    const { signal } = this.#controller;
    const leaveCaller = abortWith(this.#controller, this.options.signal);
    const deadline = performance.now() + (timeoutMs || Infinity);
    try {
      for (let leftMs; (leftMs = deadline - performance.now()) > 0;) {
        await pause(Math.min(leftMs, WATCH_PAUSE_MS), signal);
        const now = await this.list(signal);
        for (const event of changes(known, now, includeEntry)) {
          signal.throwIfAborted();
          await onEvent(event);
        }
        known = now;
      }
      throw new TimeoutError(
        'the watch reached its `timeoutMs`; pass a longer one, or 0 for none',
        'watch_timeout',
      );
    } catch (error) {
      leaveCaller();
      const wasStopped = signal.aborted && !this.options.signal?.aborted;
      await onExit?.(wasStopped ? undefined : (error as Error));
    }
  }
}
