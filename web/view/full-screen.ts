/**
 * Lets the view cover all that is visible of the page: above a phone's keyboard, which hides part
 * of the page without making it smaller, and as full screen where the browser grants none.
 */
import type { ShadowTree } from './shadow-tree';

/** With less height than this, as above a keyboard in landscape, the controls go beside the picture. */
const CRAMPED_PX = 280;

export class FullScreen {
  #isTyping = false;
  #isEmulated = false;
  #viewportListeners?: AbortController;

  constructor(
    private readonly host: HTMLElement,
    private readonly tree: ShadowTree,
    private readonly onCramped: (isCramped: boolean) => void,
  ) {
    tree.show('full-screen', document.fullscreenEnabled || window.top === window);
    tree.onClick('full-screen', () => void this.#toggleFullScreen());
    host.addEventListener('fullscreenchange', () => this.#update());
  }

  /** Covers the page while a tray is open on a touch screen, and stops when it closes. */
  setTyping(isTyping: boolean): void {
    this.#isTyping = isTyping && matchMedia('(any-pointer: coarse)').matches;
    this.#update();
  }

  /** Stops covering the page. The browser's own full screen is left as it is. */
  reset(): void {
    this.#isEmulated = false;
    this.setTyping(false);
  }

  /** Covers the page again, if it did so before the element was moved. */
  onAttached(): void {
    const frame = this.tree.get('frame');
    if (frame.popover && frame.isConnected) frame.togglePopover(true);
  }

  async #toggleFullScreen(): Promise<void> {
    if (this.host.matches(':fullscreen')) await document.exitFullscreen();
    else if (document.fullscreenEnabled) await this.host.requestFullscreen();
    else this.#isEmulated = !this.#isEmulated;
    this.#update();
  }

  #update(): void {
    this.tree.setPressed('full-screen', this.#isEmulated || this.host.matches(':fullscreen'));
    const covers = this.#isTyping || this.#isEmulated;
    if (covers === !!this.#viewportListeners) return;
    const [place, frame] = [this.tree.get('place'), this.tree.get('frame')];
    place.style.height = covers ? `${place.offsetHeight}px` : ''; // the page keeps its layout
    frame.classList.toggle('covering', covers);
    frame.popover = covers ? 'manual' : null; // the top layer escapes a page's transforms and clips
    this.onAttached();
    this.#viewportListeners?.abort();
    this.#viewportListeners = covers ? new AbortController() : undefined;

    const follow = (): void => {
      const { width = innerWidth, height = innerHeight, offsetTop = 0 } = visualViewport ?? {};
      const isCramped = covers && height < CRAMPED_PX && width > 2 * height;
      frame.style.setProperty('--visible-top', `${offsetTop}px`);
      frame.style.setProperty('--visible-height', `${height}px`);
      frame.classList.toggle('cramped', isCramped);
      this.onCramped(isCramped);
    };
    follow();
    if (!this.#viewportListeners) return;
    for (const type of ['resize', 'scroll'])
      visualViewport?.addEventListener(type, follow, { signal: this.#viewportListeners.signal });
  }
}
