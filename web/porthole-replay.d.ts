/** Types of `<porthole-replay>`, which plays a recording. docs/replay.md describes it. */

/** `expired` is also the state for a link that was revoked. */
export type ReplayState =
  'idle' | 'loading' | 'paused' | 'playing' | 'ended' | 'expired' | 'failed';

export type RecordingState = 'recording' | 'stopped' | 'interrupted' | 'failed';

/** Its texts come from the recording's files. Show them as text, never as HTML. */
export interface RecordingInfo {
  id: string;
  label: string | null;
  startedAt: string | null;
  state: RecordingState;
}

export interface ReplayEvents {
  statechange: { state: ReplayState; message: string };
  timeupdate: { currentTime: number; duration: number };
}

export declare class PortholeReplay extends HTMLElement {
  /** A link to a recording. */
  get src(): string;
  set src(value: string | null | undefined);
  /** The URL of a folder with `video.mp4` and `timeline.jsonl`. It counts if there is no `src`. */
  get folder(): string;
  set folder(value: string | null | undefined);
  theme: 'auto' | 'light' | 'dark';
  /** Whether the list of actions is shown. */
  actions: 'shown' | 'none';
  autoplay: boolean;
  skipIdle: boolean;
  /** In seconds. Setting it seeks, also before the recording has loaded. */
  currentTime: number;
  /** From 0.25 to 16. */
  playbackRate: number;

  /** In seconds. It grows while the gateway records. */
  readonly duration: number;
  readonly state: ReplayState;
  readonly recording: RecordingInfo | null;

  /** Plays as soon as it can, and from the start if it has ended. */
  play(): void;
  pause(): void;

  addEventListener<Type extends keyof ReplayEvents>(
    type: Type,
    listener: (this: PortholeReplay, event: CustomEvent<ReplayEvents[Type]>) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...args: Parameters<HTMLElement['addEventListener']>): void;
  removeEventListener<Type extends keyof ReplayEvents>(
    type: Type,
    listener: (this: PortholeReplay, event: CustomEvent<ReplayEvents[Type]>) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...args: Parameters<HTMLElement['removeEventListener']>): void;
}

declare global {
  interface HTMLElementTagNameMap {
    'porthole-replay': PortholeReplay;
  }
}
