/** Keeps the sandbox's desktop at the size of the view, while the driver wants that. */
import type { RfbClient, Size } from '../connection/rfb-client';
import type { Viewport } from './viewport';

/** Dragging a window's corner makes many sizes, and each has the sandbox's programs lay out again. */
const DEBOUNCE_MS = 200;

export class DesktopResizer {
  /** The desktop's own size, while it has another. */
  #originalSize?: Size;
  #requestedSize = '';
  #requestedOn?: RfbClient;
  #timer?: number;

  constructor(private readonly viewport: Viewport) {}

  /** `rfb` is the connection while this person drives. When their turn ends, the gateway undoes it. */
  update(rfb: RfbClient | undefined, isWanted: boolean): void {
    clearTimeout(this.#timer);
    if (rfb && isWanted) {
      this.#timer = window.setTimeout(() => this.#fit(rfb), DEBOUNCE_MS);
      return;
    }
    if (this.#originalSize) rfb?.resize(this.#originalSize);
    this.#originalSize = undefined;
    this.#requestedSize = '';
  }

  #fit(rfb: RfbClient): void {
    const { availableSize, size } = this.viewport;
    if (rfb === this.#requestedOn && JSON.stringify(availableSize) === this.#requestedSize) return;
    this.#requestedOn = rfb;
    this.#requestedSize = JSON.stringify(availableSize);
    this.#originalSize ??= size;
    rfb.resize(availableSize);
  }
}
