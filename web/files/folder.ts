/** The folder of the sandbox that the person looks at, kept up to date while they are there. */
import { type Entry, type FileClient, type Listing, codeOf, pathOf } from './client';
import { isUnfinished } from './names';

const REFRESH_MS = 2000;
/**
 * The gateway counts each listing as the person's activity. So refreshing stops this long after
 * their last, or the turn of someone who has walked away would never time out.
 */
const IDLE_MS = 60_000;

const unfinishedBytes = (listing?: Listing): number =>
  (listing?.entries ?? []).reduce(
    (sum, { name, size }) => sum + (isUnfinished(name) ? size : 0),
    0,
  );

export class Folder {
  /** With the newest entry first. It is undefined until the gateway has answered. */
  listing?: Listing;
  /** A FileError's code, if the latest listing has failed. */
  failure?: string;
  /** The folders that lead from the root to this one. */
  #trail: Entry[] = [];
  #isWatched = false;
  #activeAt = 0;
  #timer?: number;
  #request?: AbortController;

  constructor(
    private readonly client: FileClient,
    private readonly onChange: () => void,
  ) {}

  /** In hexadecimal, and empty for the root. */
  get path(): string {
    const entry = this.#trail.at(-1);
    return entry ? pathOf(entry) : '';
  }

  enter(entry: Entry): void {
    this.#goTo([...this.#trail, entry]);
  }

  goUp(): void {
    this.#goTo(this.#trail.slice(0, -1));
  }

  /** Stops watching, forgets the names, and returns to the root. */
  reset(): void {
    this.#isWatched = false;
    this.#goTo([]);
  }

  setWatched(isWatched: boolean): void {
    if (isWatched === this.#isWatched) return;
    this.#isWatched = isWatched;
    this.refresh();
  }

  /** Notes that the person is there, and refreshes again if that had stopped. */
  onActivity(): void {
    this.#activeAt = performance.now();
    if (this.#isWatched && !this.#request) this.refresh();
  }

  refresh(): void {
    this.#activeAt = performance.now();
    this.#request?.abort();
    clearTimeout(this.#timer);
    this.#request = this.#isWatched ? new AbortController() : undefined;
    if (this.#request) void this.#load(this.#request.signal);
  }

  #goTo(trail: Entry[]): void {
    this.#trail = trail;
    this.listing = this.failure = undefined;
    this.refresh();
    this.onChange();
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { listing, failure } = await this.client.list(this.path, { signal }).then(
      (listing) => ({ listing, failure: undefined }),
      (error: unknown) => ({ listing: undefined, failure: codeOf(error) }),
    );
    if (signal.aborted) return;
    listing?.entries.sort((a, b) => Date.parse(b.modified) - Date.parse(a.modified));
    // Someone who waits for the sandbox's download touches nothing meanwhile.
    if (unfinishedBytes(listing) > unfinishedBytes(this.listing))
      this.#activeAt = performance.now();
    this.listing = listing;
    this.failure = failure;
    if (performance.now() - this.#activeAt > IDLE_MS) this.#request = undefined;
    else this.#timer = window.setTimeout(() => void this.#load(signal), REFRESH_MS);
    this.onChange();
  }
}
