/**
 * noVNC, saying when its canvas is not fit to be seen. A new size arrives a round trip before its
 * pixels, and until then the canvas holds the old picture, cut to that size.
 *
 * noVNC has no events for this, so three of its inner methods are extended. Its version is pinned.
 */
import { OwnRfb } from './own-rfb';

export class SteadyRfb extends OwnRfb {
  /** The canvas is about to change its size. */
  onResizing?: () => void;
  /** The canvas has its first pixels, at first or at a new size. */
  onPainted?: () => void;
  #stage: 'blank' | 'painting' | 'drawing' | 'shown' = 'blank';

  protected override _resize(width: number, height: number): void {
    if (width !== this._fbWidth || height !== this._fbHeight) {
      if (this.#stage === 'shown') this.onResizing?.();
      this.#stage = 'blank';
    }
    super._resize(width, height);
  }

  protected override _handleDataRect(): boolean {
    if (this.#stage === 'blank') this.#stage = 'painting';
    return super._handleDataRect();
  }

  protected override _framebufferUpdate(): boolean {
    const isComplete = super._framebufferUpdate();
    if (isComplete && this.#stage === 'painting') {
      this.#stage = 'drawing'; // a JPEG is decoded later
      void this._display.flush().then(() => {
        if (this.#stage !== 'drawing') return;
        this.#stage = 'shown';
        this.onPainted?.();
      });
    }
    return isComplete;
  }
}
