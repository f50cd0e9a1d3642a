/** Plays a recording in a `<video>`: it seeks, keeps the feed ahead, and waits at a growing end. */
import { BlobFeed } from './blob-feed';
import { ReplayError, damagedVideo } from './errors';
import type { Feed } from './feed';
import { MediaSourceFeed, findMediaSource } from './media-source-feed';
import { type Header, offsetAfter } from './mp4';
import { nextEvent } from './pause';
import type { Recording } from './recording';
import { itemAt } from './search';

/** This much of each end of an idle stretch is played, so that the eye can follow. */
const IDLE_MARGIN_S = 0.75;
/** A shorter jump saves less time than a seek takes. */
const SHORTEST_SKIP_S = 0.5;
/** This close to the end of a growing recording counts as following it. */
export const LIVE_S = 5;
/** Each fetch of newer frames costs a seek, so a follower who is this far behind plays faster. */
const [LATE_S, CATCH_UP_RATE] = [1.5, 1.15];

export interface Settings {
  rate: number;
  skipsIdle: boolean;
}

interface Listener {
  onChange(): void;
  onError(error: unknown): void;
}

export class Player {
  /** Whether it plays, or will as soon as it can. */
  isPlaying = false;
  /** Whether a frame has been shown. */
  hasPicture = false;
  #feed?: Feed;
  /** Whether the video was last told to play. */
  #isRunning = false;
  /** Where it is going, until the video has been told to seek there. */
  #target: number | null = 0;
  /** The position while that is past the frames that the video has. */
  #pastEnd: number | null = null;
  /** Of the feed's call that is under way. */
  #call?: AbortController;
  /** The recording's `refreshes` at the last try for newer frames. */
  #triedAt = 0;

  constructor(
    private readonly video: HTMLVideoElement,
    private readonly recording: Recording,
    private readonly settings: Settings,
    private readonly closed: AbortSignal,
    private readonly listener: Listener,
  ) {
    const on = (type: string, act?: () => void): void => {
      const react = (): void => {
        act?.();
        this.update();
      };
      video.addEventListener(type, react, { signal: closed });
    };
    on('timeupdate', () => this.#skipIdle());
    on('seeked', () => (this.hasPicture = true));
    on('ended', () => this.#onEnded());
    on('waiting', () => this.#recoverEvicted());
    on('canplay');
    on('pause');
    on('error', () => listener.onError(damagedVideo()));
    closed.addEventListener('abort', () => {
      this.#call?.abort();
      video.removeAttribute('src');
      video.load();
    });
  }

  get position(): number {
    return this.#target ?? this.#pastEnd ?? this.video.currentTime;
  }

  get hasEnded(): boolean {
    return this.#pastEnd !== null && !this.recording.mayGrow && !this.isPlaying;
  }

  /** Whether the picture is not yet that of the position. */
  get isWaiting(): boolean {
    const { seeking, readyState, HAVE_FUTURE_DATA } = this.video;
    const isStarved = this.isPlaying && this.#pastEnd === null && readyState < HAVE_FUTURE_DATA;
    return this.#target !== null || seeking || isStarved;
  }

  seek(t: number): void {
    this.#target = Math.max(t, 0);
    this.#pastEnd = null;
    this.#call?.abort();
    this.update();
  }

  play(): void {
    if (this.hasEnded) this.seek(0);
    this.isPlaying = true;
    this.update();
  }

  pause(): void {
    this.isPlaying = false;
    this.update();
  }

  /** Brings the video in line with the wishes, the settings and the recording. */
  update(): void {
    if (this.closed.aborted) return;
    const { video, recording } = this;
    if (recording.header) this.#feed ??= this.#makeFeed(recording.header);
    if (this.#feed && this.#pastEnd !== null) this.#goOnFromEnd(this.#feed, this.#pastEnd);

    // The browser has its own ways to pause a video, such as its menu.
    if (this.#isRunning && video.paused && !video.ended) this.isPlaying = false;
    this.#isRunning = this.isPlaying && this.#target === null && this.#pastEnd === null;
    if (video.playbackRate !== this.#rate) video.playbackRate = this.#rate;
    if (!this.#isRunning) video.pause();
    else if (video.paused && !video.ended)
      video.play().catch((error: unknown) => this.#onRefused(error));
    if (this.#feed && !this.#call) void this.#work(this.#feed);
    this.listener.onChange();
  }

  get #rate(): number {
    const lag = this.recording.duration - this.position;
    const isLate = this.recording.state === 'recording' && lag > LATE_S && lag < LIVE_S;
    return isLate && this.settings.rate === 1 ? CATCH_UP_RATE : this.settings.rate;
  }

  #makeFeed(header: Header): Feed {
    const { video, recording, closed } = this;
    const Kind = findMediaSource(header);
    if (Kind) return new MediaSourceFeed(video, recording, header, new Kind(), closed);
    if (video.canPlayType(header.mimeType)) return new BlobFeed(video, recording, header, closed);
    throw new ReplayError('This browser cannot play H.264 video.');
  }

  /** Has the feed serve the target, or else read ahead, until there is nothing to do. */
  async #work(feed: Feed): Promise<void> {
    for (let isBusy = true; isBusy && !this.closed.aborted;) {
      const { signal } = (this.#call = new AbortController());
      try {
        isBusy = await (this.#target === null
          ? feed.readAhead(this.position, this.settings.rate, signal)
          : this.#reach(feed, this.#target, signal));
      } catch (error) {
        if (!signal.aborted) this.listener.onError(error);
      }
      isBusy ||= signal.aborted;
    }
    this.#call = undefined;
  }

  /** Returns false if the recording has no frame yet. */
  async #reach(feed: Feed, target: number, signal: AbortSignal): Promise<boolean> {
    const time = await feed.prepare(target, signal);
    signal.throwIfAborted();
    if (time === null && !feed.isStale) throw new ReplayError('This recording has no picture.');
    if (time === null) return false;
    // Before it has its metadata, a video does not seek.
    if (this.video.readyState === this.video.HAVE_NOTHING)
      await nextEvent(this.video, 'loadedmetadata', signal);
    this.video.currentTime = time;
    this.#target = null;
    if (time < target) this.#pastEnd = Math.min(target, this.recording.duration);
    this.update();
    return true;
  }

  #onEnded(): void {
    if (this.#target !== null || !this.video.ended) return;
    if (this.#feed?.last) this.#pastEnd ??= this.#feed.last.end;
    else this.seek(this.video.currentTime);
  }

  /** Past the video's last frame, it fetches newer ones, or follows the clock, or stops. */
  #goOnFromEnd({ last, isStale }: Feed, position: number): void {
    const { duration, videoSize, mayGrow, refreshes } = this.recording;
    if (!this.isPlaying && mayGrow) return;
    // On a still screen only the times change, so there is nothing new to decode.
    const isStill = last !== null && videoSize !== null && videoSize <= offsetAfter(last);
    if (!isStale || isStill) {
      this.#pastEnd = Math.max(duration, position);
      if (!mayGrow) this.isPlaying = false;
    } else if (this.#triedAt !== refreshes && (duration > position || !mayGrow)) {
      this.#triedAt = refreshes;
      this.#target = position;
      this.#pastEnd = null;
    }
  }

  #skipIdle(): void {
    if (!this.settings.skipsIdle || !this.isPlaying || this.isWaiting) return;
    const idle = itemAt(this.recording.timeline.idles, this.position - IDLE_MARGIN_S);
    const end = (idle?.end ?? 0) - IDLE_MARGIN_S;
    if (end - this.position > SHORTEST_SKIP_S) this.seek(end);
  }

  /** A browser that is short of memory may drop frames that it was given. */
  #recoverEvicted(): void {
    const { buffered, currentTime, seeking } = this.video;
    const isEvicted = buffered.length !== 1 || currentTime + 1 < buffered.start(0);
    if (isEvicted && !seeking && this.#target === null && this.#feed instanceof MediaSourceFeed)
      this.seek(currentTime);
  }

  /** A phone that saves power plays only after a tap. Any other rejection comes from a pause. */
  #onRefused(error: unknown): void {
    if (error instanceof DOMException && error.name === 'NotAllowedError') this.pause();
  }
}
