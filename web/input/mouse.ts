/** A mouse or a pen on the picture. */
import { modifiersOf } from '../connection/keysyms';
import { BUTTON, type Point } from '../connection/rfb-client';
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

function maskOf({ buttons }: MouseEvent): number {
  const inBrowserOrder = [BUTTON.left, BUTTON.right, BUTTON.middle, BUTTON.back];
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
  return access.isDriving || (!!access.rfbIfAllowed() && (keyboard.isCapturing || isAlone));
}

export class Mouse {
  #buttons = 0;
  /** The modifier keys that are held down in the sandbox from a button's press to its release. */
  #modifiers: number[] = [];
  #scrolled: Point = { x: 0, y: 0 };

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
    // These would move the focus, open the browser's menu, or go back in its history.
    for (const type of ['mousedown', 'mouseup', 'contextmenu']) {
      picture.addEventListener(type, (event) => {
        if (access.rfbIfAllowed()) event.preventDefault();
      });
    }
    picture.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
  }

  #onPointer(event: PointerEvent): void {
    const isFirstPress = event.type === 'pointerdown';
    const rfb = isFirstPress ? this.access.rfbOrExplain() : this.access.rfbIfAllowed();
    // A button that went down elsewhere on the page is not for the sandbox.
    const buttons = rfb && (isFirstPress || this.#buttons) ? maskOf(event) : 0;
    const isDragging = !!(buttons | this.#buttons);
    this.#buttons = buttons;
    if (!rfb || !(isDragging || this.access.isDriving)) return;

    const pixel = this.viewport.pixelAt(event);
    if (isFirstPress) {
      this.keyboard.capture(false);
      this.viewport.markPress(pixel);
      this.viewport.picture.setPointerCapture(event.pointerId);
      rfb.sendKeys((this.#modifiers = modifiersOf(event)), true);
    }
    rfb.sendPointer(pixel, buttons);
    if (!buttons) rfb.sendKeys(this.#modifiers.splice(0), false);
  }

  #onWheel(event: WheelEvent): void {
    const rfb = this.access.rfbIfAllowed();
    if (!rfb || !scrollsSandbox(this.access, this.viewport, this.keyboard)) return;
    event.preventDefault();
    const unit = PIXELS_PER_UNIT[event.deltaMode] ?? 1;
    const x = this.#scrolled.x + unit * event.deltaX;
    const y = this.#scrolled.y + unit * event.deltaY;
    const notches = { x: notchesOf(x), y: notchesOf(y) };
    const isEnough = notches.x !== 0 || notches.y !== 0;
    this.#scrolled = isEnough ? { x: 0, y: 0 } : { x, y };
    if (!isEnough) return;
    const modifiers = this.#buttons ? [] : modifiersOf(event);
    rfb.sendKeys(modifiers, true);
    rfb.wheel(this.viewport.pixelAt(event), notches, this.#buttons);
    rfb.sendKeys(modifiers, false);
  }
}
