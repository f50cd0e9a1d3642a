/** What gives a `<video>` its bytes. Only one call of a feed is under way at a time. */
import type { Fragment } from './mp4';

export interface Feed {
  /** The file's last fragment, if the video has been given all up to it. */
  readonly last: Fragment | null;
  /** Whether the file may have changed since `last` was read. */
  readonly isStale: boolean;
  /** Makes the video ready to seek to `t`. Gives the nearest time that has a frame, if any has. */
  prepare(t: number, signal: AbortSignal): Promise<number | null>;
  /** Gives the video more, if playing on from `t` needs it. Says whether it did. */
  readAhead(t: number, rate: number, signal: AbortSignal): Promise<boolean>;
}

/** A video shows nothing new at the very end of its last frame, so a seek stays this far before it. */
const END_MARGIN_S = 0.01;

/** The time nearest to `t` at which one of the frames from `first` to `last` is shown. */
export const nearestTime = (t: number, first: Fragment, last: Fragment): number =>
  Math.max(first.t, Math.min(t, Math.max(last.t, last.end - END_MARGIN_S)));
