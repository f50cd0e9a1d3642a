/** Keeps the sandbox's desktop at the size of the view, while the driver wants that. */
import type { RfbClient, Size } from '../connection/rfb-client';
import type { Viewport } from './viewport';

/**
 * How long a size must last before it is requested. Dragging a window's corner makes many sizes,
 * and the sandbox's programs would lay out again for each.
 */
const DEBOUNCE_MS = 200;

export class DesktopResizer {
  /** The desktop's size before it was first fitted, while it is fitted. */
  #originalSize?: Size;
  #requestedSize = '';
  #requestedOn?: RfbClient;
  #timer?: number;

  constructor(private readonly viewport: Viewport) {}

  /**
   * Fits the desktop if that is wanted, and otherwise restores its size. `rfb` is undefined unless
   * this person drives and may resize. When their turn ends, the gateway restores the size itself.
   */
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
    if (!availableSize.width || !availableSize.height) return; // the view is hidden
    if (rfb === this.#requestedOn && JSON.stringify(availableSize) === this.#requestedSize) return;
    this.#requestedOn = rfb;
    this.#requestedSize = JSON.stringify(availableSize);
    this.#originalSize ??= size;
    rfb.resize(availableSize);
  }
}
