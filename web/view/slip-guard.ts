/**
 * Keeps a hurried person's second click or key from acting on what the first one has brought up.
 * The layout does its part: no button that ends a turn takes the place of one that begins it.
 * An event is judged by when it happened, since a busy browser may deliver it much later.
 */
import type { ShadowTree } from './shadow-tree';

/** Longer than the half second that systems allow for a double click. */
const SETTLE_MS = 600;
/** How far apart the two taps of a double tap can be. */
const SLIP_PX = 32;

const POINTER_EVENTS = ['pointerdown', 'mousedown', 'touchstart', 'click'];

export class SlipGuard {
  /** The latest use of a guarded button. A use by the keyboard has no point. */
  #last?: { button: HTMLElement; point?: { x: number; y: number }; until: number };

  constructor(private readonly tree: ShadowTree) {
    const frame = tree.get('frame');
    const options = { capture: true, passive: false };
    for (const type of POINTER_EVENTS)
      frame.addEventListener(type, (event) => this.#onPointer(event), options);
    frame.addEventListener('keydown', (event) => this.#onKeyDown(event), options);
  }

  /** Makes a button act on a deliberate click, and on no slip. */
  onClick(id: string, act: () => Promise<void> | void): void {
    const button = this.tree.get(id);
    button.addEventListener('click', ({ detail, clientX: x, clientY: y }) => {
      const isByKeyboard = detail === 0 && this.tree.focused === button;
      if (detail > 1 || (button.ariaDisabled && !isByKeyboard)) return;
      const use = { button, point: detail ? { x, y } : undefined, until: 0 };
      const extend = (): void => void (use.until = performance.now() + SETTLE_MS);
      this.#last = use;
      extend();
      void act()?.then(extend); // the answer is what changes the layout
    });
  }

  /** Fades a button in, and has it ignore the pointer meanwhile. */
  holdOff(id: string): void {
    const button = this.tree.get(id);
    for (const earlier of button.getAnimations()) earlier.cancel();
    button.ariaDisabled = 'true';
    const fade = button.animate({ opacity: [0.4, 0.6] }, SETTLE_MS);
    fade.onfinish = () => (button.ariaDisabled = null);
  }

  #onPointer(event: Event): void {
    const { point, button, until = 0 } = this.#last ?? {};
    if (!point || event.timeStamp > until || event.composedPath().includes(button ?? window))
      return;
    const at = 'touches' in event ? (event as TouchEvent).touches[0] : (event as MouseEvent);
    if (at && Math.hypot(at.clientX - point.x, at.clientY - point.y) < SLIP_PX) swallow(event);
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (!this.#last || this.#last.point || event.timeStamp > this.#last.until) return;
    if (event.key !== 'Enter' && event.key !== ' ') this.#last = undefined;
    else if (event.target === this.tree.get('field')) swallow(event);
  }
}

function swallow(event: Event): void {
  event.stopPropagation();
  if (event.cancelable) event.preventDefault();
}
