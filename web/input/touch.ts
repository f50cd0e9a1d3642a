/**
 * Fingers on the picture. A tap clicks, a drag scrolls, and two fingers zoom and pan. After a long
 * press, lifting is a right click and moving drags with the button down.
 */
import { BUTTON } from '../connection/remote-input';
import type { Point } from '../connection/rfb-client';
import type { Viewport } from '../picture/viewport';
import type { InputAccess } from './input-access';
import type { Keyboard } from './keyboard';
import { scrollsSandbox } from './mouse';

const SLOP_PX = 10;
const LONG_PRESS_MS = 500;
const DOUBLE_TAP_MS = 350;
/**
 * The picture's pixels that a finger moves for each notch of the wheel. A browser in the sandbox
 * scrolls about this far for one, so its page follows the finger.
 */
const NOTCH_PX = 100;

type Gesture =
  | { kind: 'press'; start: Point; startedAt: number }
  | { kind: 'scroll'; pixel: Point; last: Point }
  | { kind: 'drag'; pixel: Point }
  | { kind: 'pinch'; pixel: Point; scalePerSpan: number };

const pointsOf = (touches: TouchList): Point[] =>
  Array.from(touches, ({ clientX, clientY }) => ({ x: clientX, y: clientY }));
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
const middle = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

export class TouchGestures {
  /** The gesture under way. There is none while the browser scrolls the host page. */
  #gesture?: Gesture;
  #lastTap?: { point: Point; at: number };

  constructor(
    element: HTMLElement,
    private readonly viewport: Viewport,
    private readonly access: InputAccess,
    private readonly keyboard: Keyboard,
  ) {
    const options = { passive: false };
    element.addEventListener('touchstart', (event) => this.#onStart(event), options);
    element.addEventListener('touchmove', (event) => this.#onMove(event), options);
    element.addEventListener('touchend', (event) => this.#onEnd(event), options);
    element.addEventListener('touchcancel', () => this.#endGesture());
  }

  #onStart(event: TouchEvent): void {
    this.#endGesture();
    const [first, second] = pointsOf(event.touches);
    if (first && second) {
      if (event.cancelable) event.preventDefault();
      const scalePerSpan = this.viewport.scale / Math.max(distance(first, second), 1);
      this.#gesture = {
        kind: 'pinch',
        pixel: this.viewport.pixelAt(middle(first, second)),
        scalePerSpan,
      };
    } else if (first && event.target === this.viewport.picture) {
      this.#gesture = { kind: 'press', start: first, startedAt: event.timeStamp };
    }
  }

  /** The gesture that a press becomes once it moves, or undefined to let the browser scroll. */
  #gestureOnMove(start: Point, isLong: boolean): Gesture | undefined {
    const pixel = this.viewport.pixelAt(start);
    if (isLong && this.access.inputIfAllowed()) {
      this.viewport.pin();
      this.keyboard.capture(true);
      this.access.inputIfAllowed()?.sendPointer(pixel, BUTTON.left);
      return { kind: 'drag', pixel };
    }
    return scrollsSandbox(this.access, this.viewport, this.keyboard)
      ? { kind: 'scroll', pixel, last: start }
      : undefined;
  }

  #onMove(event: TouchEvent): void {
    const [first, second] = pointsOf(event.touches);
    if (!first) return;
    if (this.#gesture?.kind === 'press') {
      const { start, startedAt } = this.#gesture;
      const isLong = event.timeStamp - startedAt >= LONG_PRESS_MS;
      if (distance(start, first) > SLOP_PX) this.#gesture = this.#gestureOnMove(start, isLong);
    }
    const gesture = this.#gesture;
    const isUndecided =
      gesture?.kind === 'press' && !scrollsSandbox(this.access, this.viewport, this.keyboard);
    if (gesture && !isUndecided && event.cancelable) event.preventDefault();

    if (gesture?.kind === 'pinch' && second) {
      this.viewport.pinch(
        gesture.scalePerSpan * distance(first, second),
        gesture.pixel,
        middle(first, second),
      );
    } else if (gesture?.kind === 'drag') {
      gesture.pixel = this.viewport.pixelAt(first);
      this.access.inputIfAllowed()?.sendPointer(gesture.pixel, BUTTON.left);
    } else if (gesture?.kind === 'scroll') {
      const step = NOTCH_PX * this.viewport.scale;
      const { last } = gesture;
      const notches = {
        x: Math.trunc((last.x - first.x) / step),
        y: Math.trunc((last.y - first.y) / step),
      };
      gesture.last = { x: last.x - notches.x * step, y: last.y - notches.y * step };
      this.access.inputIfAllowed()?.wheel(gesture.pixel, notches);
    }
  }

  #onEnd(event: TouchEvent): void {
    const gesture = this.#gesture;
    this.#endGesture();
    if (gesture?.kind !== 'press') return;
    if (event.cancelable) event.preventDefault(); // or a made-up click would follow, and take the focus
    const input = this.access.inputOrExplain();
    if (!input) return;

    // No finger hits the same pixel twice, and a double click has to.
    const last = this.#lastTap;
    const isSecond =
      last &&
      event.timeStamp - last.at < DOUBLE_TAP_MS &&
      distance(last.point, gesture.start) < 2 * SLOP_PX;
    this.#lastTap = { point: isSecond ? last.point : gesture.start, at: event.timeStamp };
    const pixel = this.viewport.pixelAt(this.#lastTap.point);
    this.viewport.markPress(pixel);
    this.keyboard.capture(true);
    input.click(
      pixel,
      event.timeStamp - gesture.startedAt >= LONG_PRESS_MS ? BUTTON.right : BUTTON.left,
    );
  }

  #endGesture(): void {
    if (this.#gesture?.kind === 'drag')
      this.access.inputIfAllowed()?.sendPointer(this.#gesture.pixel, 0);
    this.viewport.unpin();
    this.#gesture = undefined;
  }
}
