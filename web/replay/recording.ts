/** What is known of a recording. It is kept up to date while the recording grows. */
import type { RecordingState } from '../porthole-replay';
import { ReplayError, damagedVideo } from './errors';
import { type Fragment, type Header, readFragments, readHeader, startsFragment } from './mp4';
import { pause } from './pause';
import type { Source } from './source';
import { Timeline } from './timeline';

const STATES = ['recording', 'stopped', 'interrupted', 'failed'] as const;
/** The header has under 1 kB. */
const HEADER_BYTES = 2048;
const TIMELINE_STEP_BYTES = 1 << 20;
const VIDEO_STEP_BYTES = 512 << 10;
/** No three frames are this large. */
const LARGEST_STEP_BYTES = 64 << 20;
/** While it records, the gateway rewrites the times of this many fragments at the end. */
const UNSETTLED_FRAGMENTS = 2;
/** The gateway moves the end of the video on every second. */
const POLL_MS = 1000;
/** Without ranges, each look fetches both files again. */
const POLL_WITHOUT_RANGES_MS = 15_000;
/** A folder's files that lack an end, and do not change for this long, were interrupted. */
const SILENCE_MS = 5000;
/** How soon a revoked link is noticed when nothing else is being fetched. */
const LINK_CHECK_MS = 3000;

export interface Batch {
  fragments: Fragment[];
  /** Whether the file had no more. */
  isLast: boolean;
  /** How many of the last fragments may still change. */
  unsettled: number;
}

export class Recording {
  readonly timeline = new Timeline();
  /** Null until the gateway has written it. */
  header: Header | null = null;
  state: RecordingState = 'interrupted';
  /** Whether the files may still change. */
  mayGrow = true;
  /** The size of the video, if the server tells it. */
  videoSize: number | null = null;
  /** How many times the files have been looked at. */
  refreshes = 0;
  #changedAt = performance.now();

  constructor(readonly source: Source) {}

  get duration(): number {
    return Math.max(this.header?.duration ?? 0, this.timeline.duration);
  }

  /** Loads the recording and follows it. It rejects if access is lost, or when `closed` aborts. */
  async follow(closed: AbortSignal, onChange: () => void): Promise<void> {
    for (;;) {
      await this.#refresh();
      onChange();
      if (!this.mayGrow) break;
      await pause(this.source.hasRanges ? POLL_MS : POLL_WITHOUT_RANGES_MS, closed);
      this.source.forget();
    }
    while (this.source.place.key) {
      await pause(LINK_CHECK_MS, closed);
      if (!document.hidden) await this.#checkLink(closed);
    }
  }

  /** Reads some fragments from `offset` on. Only a last batch is empty, or has unsettled ones. */
  async readVideo(offset: number, signal: AbortSignal): Promise<Batch> {
    const unsettled = this.mayGrow ? UNSETTLED_FRAGMENTS : 0;
    for (let length = VIDEO_STEP_BYTES; length <= LARGEST_STEP_BYTES; length *= 2) {
      const { bytes } = await this.source.read('video.mp4', offset, length, signal);
      const fragments = readFragments(bytes, offset);
      const used = fragments.reduce((sum, fragment) => sum + fragment.bytes.length, 0);
      const endsInJunk = bytes.length >= used + 8 && !startsFragment(bytes.subarray(used));
      if (bytes.length < length || endsInJunk) return { fragments, isLast: true, unsettled };
      fragments.length = Math.max(fragments.length - unsettled, 0);
      if (fragments.length > 0) return { fragments, isLast: false, unsettled: 0 };
    }
    throw damagedVideo();
  }

  async #refresh(): Promise<void> {
    const { source, timeline } = this;
    const before = timeline.head && this.duration;
    // The state comes first: once it is final, the timeline that is read after it is whole.
    const { bytes, total, state } = await source.read('video.mp4', 0, HEADER_BYTES);
    for (let count = TIMELINE_STEP_BYTES; count === TIMELINE_STEP_BYTES;) {
      const part = await source.read('timeline.jsonl', timeline.size, TIMELINE_STEP_BYTES);
      timeline.push(part.bytes);
      count = part.bytes.length;
    }
    this.header = readHeader(bytes);
    this.videoSize = total;
    this.refreshes++;

    const known = STATES.find((each) => each === state) ?? timeline.end?.state;
    if (known) {
      this.state = known;
      this.mayGrow = known === 'recording';
    } else if (before !== null && this.duration > before) {
      this.state = 'recording';
      this.#changedAt = performance.now();
    } else if (!source.hasRanges || performance.now() - this.#changedAt > SILENCE_MS) {
      this.state = 'interrupted';
      this.mayGrow = false;
    }
    if (!this.mayGrow && !this.header) throw new ReplayError('This recording has no picture.');
  }

  /** Throws if the link no longer opens the recording. A gateway that is away changes nothing. */
  async #checkLink(closed: AbortSignal): Promise<void> {
    try {
      const response = await this.source.open('timeline.jsonl', closed, '0-0');
      await (response.status === 200 ? response.body?.cancel() : response.arrayBuffer());
    } catch (error) {
      if (error instanceof ReplayError) throw error;
    }
  }
}
