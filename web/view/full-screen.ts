/**
 * Lets the view cover all that is visible of the page: above a phone's keyboard, which hides part
 * of the page without making it smaller, and as full screen where the browser grants none.
 */
import type { ShadowTree } from './shadow-tree';

export class FullScreen {
  #isTyping = false;
  #isEmulated = false;
  #viewportListeners?: AbortController;

  constructor(
    private readonly host: HTMLElement,
    private readonly tree: ShadowTree,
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
    this.#viewportListeners?.abort();
    this.#viewportListeners = covers ? new AbortController() : undefined;
    if (!this.#viewportListeners) return;

    const follow = (): void => {
      frame.style.setProperty('--visible-top', `${visualViewport?.offsetTop ?? 0}px`);
      frame.style.setProperty('--visible-height', `${visualViewport?.height ?? innerHeight}px`);
    };
    for (const type of ['resize', 'scroll'])
      visualViewport?.addEventListener(type, follow, { signal: this.#viewportListeners.signal });
    follow();
  }
}
