/** Feeds a video with the whole file as a Blob, in a browser that has no MediaSource. */
import { type Feed, nearestTime } from './feed';
import { type Fragment, type Header, joinFragments, offsetAfter } from './mp4';
import type { Recording } from './recording';

export class BlobFeed implements Feed {
  last: Fragment | null = null;
  isStale = true;
  #first?: Fragment;
  /** The fragments that will not change, and where they end in the file. */
  #settled = new Blob();
  #offset: number;
  #url = '';

  constructor(
    private readonly video: HTMLVideoElement,
    private readonly recording: Recording,
    private readonly header: Header,
    closed: AbortSignal,
  ) {
    this.#offset = header.bytes.length;
    closed.addEventListener('abort', () => URL.revokeObjectURL(this.#url));
  }

  async prepare(t: number, signal: AbortSignal): Promise<number | null> {
    const isPast = !this.#first || !this.last || t > nearestTime(t, this.#first, this.last);
    if (this.isStale && isPast) await this.#load(signal);
    return this.#first && this.last ? nearestTime(t, this.#first, this.last) : null;
  }

  readAhead(): Promise<boolean> {
    return Promise.resolve(false);
  }

  async #load(signal: AbortSignal): Promise<void> {
    for (let last = this.last; ;) {
      const { fragments, isLast, unsettled } = await this.recording.readVideo(this.#offset, signal);
      this.#first ??= fragments[0];
      last = fragments.at(-1) ?? last;
      const tail = fragments.splice(Math.max(fragments.length - unsettled, 0));
      const lastSettled = fragments.at(-1);
      this.#settled = new Blob([this.#settled, joinFragments(fragments)]);
      if (lastSettled) this.#offset = offsetAfter(lastSettled);
      if (!isLast) continue;
      this.last = last;
      this.isStale = unsettled > 0;
      if (last) this.#show(tail);
      return;
    }
  }

  #show(tail: Fragment[]): void {
    const { bytes } = this.recording.header ?? this.header;
    URL.revokeObjectURL(this.#url);
    const file = new Blob([bytes, this.#settled, joinFragments(tail)], { type: 'video/mp4' });
    this.video.src = this.#url = URL.createObjectURL(file);
  }
}
