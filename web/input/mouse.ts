/** A mouse or a pen on the picture. */
import { modifiersOf } from '../connection/keysyms';
import { BUTTON } from '../connection/remote-input';
import type { Point } from '../connection/rfb-client';
import type { Viewport } from '../picture/viewport';
import type { InputAccess } from './input-access';
import type { Keyboard } from './keyboard';

/**
 * The scroll distance that counts as a first notch. A mouse's notch is NOTCH_PX, but a touchpad
 * sends many small steps.
 */
const FIRST_NOTCH_PX = 50;
const NOTCH_PX = 120;
const MAX_NOTCHES = 30;
/** The pixels in one unit of each WheelEvent.deltaMode: a pixel, a line and a page. */
const PIXELS_PER_UNIT = [1, 40, 800];
/** Back and forward, as values of MouseEvent.button. */
const HISTORY_BUTTONS = [3, 4];

function maskOf({ buttons }: MouseEvent): number {
  const inBrowserOrder = [BUTTON.left, BUTTON.right, BUTTON.middle, BUTTON.back, BUTTON.forward];
  return inBrowserOrder.reduce(
    (mask, button, bit) => ((buttons >> bit) & 1 ? mask | button : mask),
    0,
  );
}

function notchesOf(pixels: number): number {
  if (Math.abs(pixels) < FIRST_NOTCH_PX) return 0;
  return (
    Math.sign(pixels) * Math.min(Math.max(1, Math.round(Math.abs(pixels) / NOTCH_PX)), MAX_NOTCHES)
  );
}

/**
 * Whether a wheel or a drag scrolls in the sandbox. It does not if the person may only be scrolling
 * past the view, since that would take the turn from the agent.
 */
export function scrollsSandbox(
  access: InputAccess,
  viewport: Viewport,
  keyboard: Keyboard,
): boolean {
  const page = document.documentElement;
  const isAlone = viewport.isFitted && window.top === window && page.scrollHeight <= innerHeight;
  return access.isDriving || (!!access.inputIfAllowed() && (keyboard.isCapturing || isAlone));
}

export class Mouse {
  #scrolled: Point = { x: 0, y: 0 };
  /** The back and forward buttons whose latest press was meant for the sandbox. */
  readonly #claimed = new Set<number>();

  constructor(
    private readonly viewport: Viewport,
    private readonly access: InputAccess,
    private readonly keyboard: Keyboard,
  ) {
    const { picture } = viewport;
    for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const) {
      picture.addEventListener(type, (event) => {
        if (event.pointerType !== 'touch') this.#onPointer(event);
      });
    }
    // These would move the focus, paste, or open the browser's menu.
    for (const type of ['mousedown', 'mouseup', 'contextmenu']) {
      picture.addEventListener(type, (event) => {
        if (access.inputIfAllowed()) event.preventDefault();
      });
    }
    for (const type of ['mousedown', 'mouseup', 'auxclick']) {
      picture.getRootNode().addEventListener(type, (event) => this.#keepPage(event as MouseEvent));
    }
    picture.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
  }

  /**
   * Keeps back and forward from leaving the page: anywhere in the view during a turn, and also when
   * the turn has ended before the button comes up.
   */
  #keepPage(event: MouseEvent): void {
    if (!HISTORY_BUTTONS.includes(event.button)) return;
    if (event.type === 'mousedown') {
      if (event.defaultPrevented || this.access.isDriving) this.#claimed.add(event.button);
      else this.#claimed.delete(event.button);
    }
    if (this.#claimed.has(event.button)) event.preventDefault();
  }

  #onPointer(event: PointerEvent): void {
    const isFirstPress = event.type === 'pointerdown';
    const input = isFirstPress ? this.access.inputOrExplain() : this.access.inputIfAllowed();
    // A button that went down elsewhere on the page is not for the sandbox.
    const buttons = input && (isFirstPress || input.buttons) ? maskOf(event) : 0;
    if (input && (buttons || input.buttons || this.access.isDriving)) {
      const pixel = this.viewport.pixelAt(event);
      if (isFirstPress) {
        this.viewport.pin();
        this.keyboard.capture(false);
        this.viewport.markPress(pixel);
        this.viewport.picture.setPointerCapture(event.pointerId);
        input.setModifiers(modifiersOf(event));
      }
      input.sendPointer(pixel, buttons);
    }
    if (!buttons) this.viewport.unpin();
  }

  #onWheel(event: WheelEvent): void {
    const input = this.access.inputIfAllowed();
    if (!input || !scrollsSandbox(this.access, this.viewport, this.keyboard)) return;
    event.preventDefault();
    const unit = PIXELS_PER_UNIT[event.deltaMode] ?? 1;
    const x = this.#scrolled.x + unit * event.deltaX;
    const y = this.#scrolled.y + unit * event.deltaY;
    const notches = { x: notchesOf(x), y: notchesOf(y) };
    const isEnough = notches.x !== 0 || notches.y !== 0;
    this.#scrolled = isEnough ? { x: 0, y: 0 } : { x, y };
    if (!isEnough) return;
    input.withModifiers(modifiersOf(event), () =>
      input.wheel(this.viewport.pixelAt(event), notches),
    );
  }
}
