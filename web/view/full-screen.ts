/**
 * Lets the view cover all that is visible of the page: above a phone's keyboard, which hides part
 * of the page without making it smaller, and as full screen where the browser grants none.
 */
import type { Parts } from './shadow-tree';

export class Cover {
  #isTyping = false;
  #isStandIn = false;
  #following?: AbortController;

  constructor(
    private readonly host: HTMLElement,
    private readonly parts: Parts,
  ) {
    parts.show('full-screen', document.fullscreenEnabled || window.top === window);
    parts.onClick('full-screen', () => void this.#toggleFullScreen());
    host.addEventListener('fullscreenchange', () => this.#update());
  }

  /** Whether one of the trays is open. */
  setTyping(isTyping: boolean): void {
    this.#isTyping = isTyping && matchMedia('(any-pointer: coarse)').matches;
    this.#update();
  }

  lift(): void {
    this.#isStandIn = false;
    this.setTyping(false);
  }

  async #toggleFullScreen(): Promise<void> {
    if (this.host.matches(':fullscreen')) await document.exitFullscreen();
    else if (document.fullscreenEnabled) await this.host.requestFullscreen();
    else this.#isStandIn = !this.#isStandIn;
    this.#update();
  }

  #update(): void {
    this.parts.setPressed('full-screen', this.#isStandIn || this.host.matches(':fullscreen'));
    const covers = this.#isTyping || this.#isStandIn;
    if (covers === !!this.#following) return;
    const [place, frame] = [this.parts.get('place'), this.parts.get('frame')];
    place.style.height = covers ? `${place.offsetHeight}px` : ''; // the page keeps its layout
    frame.classList.toggle('covering', covers);
    this.#following?.abort();
    this.#following = covers ? new AbortController() : undefined;
    if (!this.#following) return;

    const follow = (): void => {
      frame.style.setProperty('--visible-top', `${visualViewport?.offsetTop ?? 0}px`);
      frame.style.setProperty('--visible-height', `${visualViewport?.height ?? innerHeight}px`);
    };
    for (const type of ['resize', 'scroll'])
      visualViewport?.addEventListener(type, follow, { signal: this.#following.signal });
    follow();
  }
}
