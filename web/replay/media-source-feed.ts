/**
 * Feeds a video through MediaSource, with only the part of the file around the playing position.
 *
 * The buffer always holds one unbroken run that starts at a key frame. Chromium joins ranges that
 * are closer than twice the longest frame, which here may be minutes, and would show a stale picture
 * in the gap.
 */
import { damagedVideo } from './errors';
import { type Feed, nearestTime } from './feed';
import { type Bytes, type Fragment, type Header, headerFor, join, offsetAfter } from './mp4';
import { nextEvent } from './pause';
import type { Batch, Recording } from './recording';
import { indexAt } from './search';

/** At normal speed. */
const AHEAD_S = 15;
/** A decoder holds frames back until more follow, and one frame may outlast AHEAD_S. */
const AHEAD_FRAMES = 24;
/** Together these stay well below a browser's limit for a buffer, which is 100 MB or more. */
const [AHEAD_BYTES, BEHIND_BYTES] = [16 << 20, 16 << 20];
/** Less than any frame lasts. */
const INSTANT_S = 0.0005;

/** The browser's MediaSource, if it has one for this video. An iPhone has only the managed kind. */
export function findMediaSource({ mimeType }: Header): typeof MediaSource | undefined {
  const kinds = globalThis as Partial<
    Record<'MediaSource' | 'ManagedMediaSource', typeof MediaSource>
  >;
  return [kinds.MediaSource, kinds.ManagedMediaSource].find((kind) =>
    kind?.isTypeSupported(mimeType),
  );
}

export class MediaSourceFeed implements Feed {
  #buffer?: SourceBuffer;
  /** What the buffer holds. */
  #run: Fragment[] = [];
  #hasEnd = false;
  /** How many fragments at the end of the run may have changed in the file. */
  #unsettled = 0;
  /** The parameter sets of the last header that the buffer was given, as text. */
  #parameters = '';

  constructor(
    private readonly video: HTMLVideoElement,
    private readonly recording: Recording,
    private readonly header: Header,
    private readonly media: MediaSource,
    private readonly closed: AbortSignal,
  ) {}

  get last(): Fragment | null {
    return (this.#hasEnd ? this.#run.at(-1) : null) ?? null;
  }

  get isStale(): boolean {
    return this.#unsettled > 0;
  }

  async prepare(t: number, signal: AbortSignal): Promise<number | null> {
    const buffer = (this.#buffer ??= await this.#attach());
    if (!this.#holds(t)) {
      // After a crash the index may name key frames that the video lacks.
      const { keyframes } = this.recording.timeline;
      for (let index = indexAt(keyframes, t); ; index--) {
        await this.#restart(buffer, keyframes[index]?.offset ?? this.header.bytes.length, signal);
        if (index < 0 || (this.#run[0]?.t ?? Infinity) <= t + INSTANT_S) break;
      }
    }
    while (!this.#hasEnd && (this.#run.at(-1)?.end ?? 0) <= t) await this.#extend(buffer, signal);
    const [first, last] = [this.#run[0], this.#run.at(-1)];
    return first && last ? nearestTime(t, first, last) : null;
  }

  async readAhead(t: number, rate: number, signal: AbortSignal): Promise<boolean> {
    const index = Math.max(indexAt(this.#run, t), 0);
    const [current, last] = [this.#run[index], this.#run.at(-1)];
    if (!this.#buffer || this.#hasEnd || !current || !last) return false;
    const hasEnough = last.t - t > AHEAD_S * rate || last.offset - current.offset > AHEAD_BYTES;
    if (hasEnough && this.#run.length - index > AHEAD_FRAMES) return false;
    await this.#dropBehind(this.#buffer, index);
    await this.#extend(this.#buffer, signal);
    return true;
  }

  async #attach(): Promise<SourceBuffer> {
    const url = URL.createObjectURL(this.media);
    this.video.src = url;
    await nextEvent(this.media, 'sourceopen', this.closed).finally(() => URL.revokeObjectURL(url));
    return this.media.addSourceBuffer(this.header.mimeType);
  }

  /** Whether the run has the frame for `t`, and the browser has not evicted it. */
  #holds(t: number): boolean {
    const [first, last] = [this.#run[0], this.#run.at(-1)];
    const { buffered } = this.video;
    if (!first || !last || buffered.length !== 1) return false;
    const time = nearestTime(t, first, last);
    if (time + INSTANT_S < buffered.start(0) || time > buffered.end(0)) return false;
    const isPast = t > time && (!this.#hasEnd || this.isStale);
    return !isPast && (t >= first.t || first.offset === this.header.bytes.length);
  }

  /**
   * Starts a new run at a key frame. That is also how changed fragments are replaced, since after a
   * jump in time a buffer drops every frame until a key frame comes.
   */
  async #restart(buffer: SourceBuffer, offset: number, signal: AbortSignal): Promise<void> {
    const settled = this.#run.slice(0, Math.max(this.#run.length - this.#unsettled, 0));
    const start = settled.findIndex((fragment) => fragment.offset === offset);
    const kept = start < 0 ? [] : settled.slice(start);
    const last = kept.at(-1);
    const batch = await this.recording.readVideo(last ? offsetAfter(last) : offset, signal);
    if (this.#run.length > 0) await this.#remove(buffer, Infinity);
    this.#run = [];
    await this.#add(buffer, { ...batch, fragments: [...kept, ...batch.fragments] });
  }

  async #extend(buffer: SourceBuffer, signal: AbortSignal): Promise<void> {
    const last = this.#run.at(-1);
    const offset = last ? offsetAfter(last) : this.header.bytes.length;
    await this.#add(buffer, await this.recording.readVideo(offset, signal));
  }

  async #add(buffer: SourceBuffer, { fragments, isLast, unsettled }: Batch): Promise<void> {
    if (fragments.length > 0) await this.#append(buffer, this.#withHeaders(fragments));
    this.#run = this.#run.concat(fragments);
    this.#hasEnd = isLast;
    this.#unsettled = unsettled;
    if (this.media.readyState !== 'open' || this.#run.length === 0) return;
    // Also for a file that grows: only the end of the stream makes a decoder give up its last frames.
    if (isLast) this.media.endOfStream();
    else this.media.duration = Infinity;
  }

  /**
   * Joins fragments, with a new header wherever the picture's size changes. Without one, Chromium
   * stretches every later picture to the shape of the first.
   */
  #withHeaders(fragments: readonly Fragment[]): Bytes {
    const parts = [];
    for (const { bytes, parameters } of fragments) {
      const text = JSON.stringify(parameters);
      if (parameters && text !== this.#parameters) {
        parts.push(headerFor(this.header.bytes, parameters));
        this.#parameters = text;
      }
      parts.push(bytes);
    }
    return join(parts);
  }

  /** Drops what lies before the key frame of the run's `current` fragment, once that is much. */
  async #dropBehind(buffer: SourceBuffer, current: number): Promise<void> {
    let index = current;
    while (index > 0 && !this.#run[index]?.parameters) index--;
    const [first, keyframe] = [this.#run[0], this.#run[index]];
    if (!first || !keyframe || keyframe.offset - first.offset < BEHIND_BYTES) return;
    await this.#remove(buffer, keyframe.t - INSTANT_S);
    this.#run = this.#run.slice(index);
  }

  async #append(buffer: SourceBuffer, bytes: Bytes): Promise<void> {
    if (this.video.error) throw damagedVideo();
    buffer.appendBuffer(bytes);
    await nextEvent(buffer, 'updateend', this.closed);
  }

  async #remove(buffer: SourceBuffer, end: number): Promise<void> {
    buffer.remove(0, end);
    await nextEvent(buffer, 'updateend', this.closed);
  }
}
