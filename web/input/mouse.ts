/** A mouse or a pen on the picture. */
import { modifiersOf } from '../connection/keysyms';
import { BUTTON, type Point } from '../connection/rfb-client';
import type { Stage } from '../picture/viewport';
import type { Seat } from './input-access';
import type { Keyboard } from './keyboard';

/** A mouse's notch is about 120 pixels. A touchpad's trickle counts as one from this much on. */
const FIRST_NOTCH_PX = 50;
const NOTCH_PX = 120;
const MAX_NOTCHES = 30;
/** By WheelEvent.deltaMode: pixels, lines and pages. */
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

/** Not if the person may only be scrolling past, since that would take the turn from the agent. */
export function scrollsSandbox(seat: Seat, stage: Stage, keyboard: Keyboard): boolean {
  const page = document.documentElement;
  const isAlone = stage.isFitted && window.top === window && page.scrollHeight <= innerHeight;
  return seat.isDriving || (!!seat.reach() && (keyboard.isEngaged || isAlone));
}

export class Mouse {
  #buttons = 0;
  /** Held from a press to its release. */
  #modifiers: number[] = [];
  #scrolled: Point = { x: 0, y: 0 };

  constructor(
    private readonly stage: Stage,
    private readonly seat: Seat,
    private readonly keyboard: Keyboard,
  ) {
    const { picture } = stage;
    for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel'] as const) {
      picture.addEventListener(type, (event) => {
        if (event.pointerType !== 'touch') this.#onPointer(event);
      });
    }
    // These would move the focus, open the browser's menu, or go back in its history.
    for (const type of ['mousedown', 'mouseup', 'contextmenu']) {
      picture.addEventListener(type, (event) => {
        if (seat.reach()) event.preventDefault();
      });
    }
    picture.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
  }

  #onPointer(event: PointerEvent): void {
    const isFirstPress = event.type === 'pointerdown';
    const remote = isFirstPress ? this.seat.insist() : this.seat.reach();
    // A button that went down elsewhere on the page is not for the sandbox.
    const buttons = remote && (isFirstPress || this.#buttons) ? maskOf(event) : 0;
    const isDragging = !!(buttons | this.#buttons);
    this.#buttons = buttons;
    if (!remote || !(isDragging || this.seat.isDriving)) return;

    const pixel = this.stage.locate(event);
    if (isFirstPress) {
      this.keyboard.engage(false);
      this.stage.mark(pixel);
      this.stage.picture.setPointerCapture(event.pointerId);
      remote.hold((this.#modifiers = modifiersOf(event)), true);
    }
    remote.point(pixel, buttons);
    if (!buttons) remote.hold(this.#modifiers.splice(0), false);
  }

  #onWheel(event: WheelEvent): void {
    const remote = this.seat.reach();
    if (!remote || !scrollsSandbox(this.seat, this.stage, this.keyboard)) return;
    event.preventDefault();
    const unit = PIXELS_PER_UNIT[event.deltaMode] ?? 1;
    const x = this.#scrolled.x + unit * event.deltaX;
    const y = this.#scrolled.y + unit * event.deltaY;
    const notches = { x: notchesOf(x), y: notchesOf(y) };
    const isEnough = notches.x !== 0 || notches.y !== 0;
    this.#scrolled = isEnough ? { x: 0, y: 0 } : { x, y };
    if (!isEnough) return;
    const modifiers = this.#buttons ? [] : modifiersOf(event);
    remote.hold(modifiers, true);
    remote.wheel(this.stage.locate(event), notches, this.#buttons);
    remote.hold(modifiers, false);
  }
}
