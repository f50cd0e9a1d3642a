/** One recording, from when it is opened until it is closed or fails. */
import type { ReplayEvents } from '../porthole-replay';
import { ReplayError } from './errors';
import { Player, type Settings } from './player';
import { Recording } from './recording';
import { type Place, Source } from './source';

export type Status = ReplayEvents['statechange'];

interface Listener {
  /** The timeline, the duration or the state of the recording may have changed. */
  onRecording(): void;
  onChange(): void;
  /** The session has closed itself. */
  onFailure(status: Status): void;
}

export function statusOfError(error: unknown): Status {
  if (error instanceof ReplayError) return { state: error.state, message: error.message };
  return { state: 'failed', message: `The recording cannot be played: ${String(error)}` };
}

export class Session {
  readonly recording: Recording;
  readonly player: Player;
  readonly #closing = new AbortController();
  #isReached = true;

  constructor(place: Place, video: HTMLVideoElement, settings: Settings, listener: Listener) {
    const { signal } = this.#closing;
    const onError = (error: unknown): void => {
      if (signal.aborted) return;
      this.close();
      listener.onFailure(statusOfError(error));
    };
    const source = new Source(place, signal, (isReached) => {
      if (isReached === this.#isReached) return;
      this.#isReached = isReached;
      listener.onChange();
    });
    this.recording = new Recording(source);
    const onChange = (): void => listener.onChange();
    this.player = new Player(video, this.recording, settings, signal, { onChange, onError });
    this.recording
      .follow(signal, () => {
        listener.onRecording();
        this.player.update();
      })
      .catch(onError);
  }

  get status(): Status {
    const { hasPicture, hasEnded, isPlaying } = this.player;
    const message = this.#isReached ? '' : 'The server cannot be reached. Trying again…';
    if (!hasPicture) return { state: 'loading', message: message || 'Loading…' };
    return { state: isPlaying ? 'playing' : hasEnded ? 'ended' : 'paused', message };
  }

  close(): void {
    this.#closing.abort();
  }
}
