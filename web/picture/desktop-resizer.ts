/** Keeps the sandbox's desktop at the size of the view, while the driver wants that. */
import type { Remote, Size } from '../connection/rfb-client';
import type { Stage } from './viewport';

/** Dragging a window's corner makes many sizes, and each has the sandbox's programs lay out again. */
const REST_MS = 200;

export class Fitter {
  /** The desktop's own size, while it has another. */
  #own?: Size;
  #asked = '';
  #askedOn?: Remote;
  #timer?: number;

  constructor(private readonly stage: Stage) {}

  /** `remote` is the connection while this person drives. When their turn ends, the gateway undoes it. */
  update(remote: Remote | undefined, isWanted: boolean): void {
    clearTimeout(this.#timer);
    if (remote && isWanted) {
      this.#timer = window.setTimeout(() => this.#fit(remote), REST_MS);
      return;
    }
    if (this.#own) remote?.resize(this.#own);
    this.#own = undefined;
    this.#asked = '';
  }

  #fit(remote: Remote): void {
    const { room, size } = this.stage;
    if (remote === this.#askedOn && JSON.stringify(room) === this.#asked) return;
    this.#askedOn = remote;
    this.#asked = JSON.stringify(room);
    this.#own ??= size;
    remote.resize(room);
  }
}
