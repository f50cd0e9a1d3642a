/** The sandbox's keyboard, pointer and clipboard as RFB messages, and what is held down there. */
import { concat, u16 } from './bytes';
import { provideText } from './cut-text';
import { pasteImage } from './image-messages';
import { keysymsOf } from './keysyms';
import type { Outbox } from './outbox';
import type { Point } from './rfb-client';

/** Bits of RFB's button mask, with its extended mouse buttons. */
export const BUTTON = { left: 1, middle: 2, right: 4, back: 128, forward: 256 };
const WHEEL = { up: 8, down: 16, left: 32, right: 64 };

const KEY_EVENT = 4;
const POINTER_EVENT = 5;

const keyEvent = (keysym: number, down: boolean): number[] => [
  ...[KEY_EVENT, Number(down), 0, 0],
  ...[...u16(keysym >>> 16), ...u16(keysym & 0xffff)],
];

/**
 * Back and forward go in a further byte, which the mask's top bit announces. noVNC has offered that
 * form by the time that input may be sent, and the gateway reads it from then on.
 */
function pointerEvent({ x, y }: Point, buttons: number): Uint8Array {
  const extended = buttons >> 7;
  const mask = (buttons & 0x7f) | (extended ? 0x80 : 0);
  return Uint8Array.of(POINTER_EVENT, mask, ...u16(x), ...u16(y), ...(extended ? [extended] : []));
}

export class RemoteInput {
  #modifiers: number[] = [];
  /** The other keys that are down, by KeyboardEvent.code. */
  readonly #keys = new Map<string, number>();
  #point: Point = { x: 0, y: 0 };
  #buttons = 0;

  constructor(
    private readonly outbox: Outbox,
    /** A key or button has gone down, which takes the turn if the agent has it. */
    private readonly onPressed: () => void,
  ) {}

  get buttons(): number {
    return this.#buttons;
  }

  isHeld(code: string): boolean {
    return this.#keys.has(code);
  }

  /** Presses and releases modifiers, so that just these are down. */
  setModifiers(wanted: number[]): void {
    for (const keysym of [...this.#modifiers].reverse().filter((each) => !wanted.includes(each))) {
      this.#sendKey(keysym, false);
      this.#modifiers = this.#modifiers.filter((each) => each !== keysym);
    }
    for (const keysym of wanted.filter((each) => !this.#modifiers.includes(each))) {
      this.#sendKey(keysym, true, false);
      this.#modifiers = [...this.#modifiers, keysym];
    }
  }

  /** Releases every modifier but these. */
  keepModifiers(kept: number[]): void {
    this.setModifiers(this.#modifiers.filter((each) => kept.includes(each)));
  }

  /** Does something with just these modifiers down, and then goes back to those that were. */
  withModifiers(modifiers: number[], act: () => void): void {
    const before = this.#modifiers;
    this.setModifiers(modifiers);
    act();
    this.setModifiers(before);
  }

  /** Presses a chord and leaves it down. For a key that is down already, that is a repeat. */
  holdKey(code: string, chord: number[]): void {
    const keysym = chord.at(-1) ?? 0;
    if (this.#keys.get(code) !== keysym) this.releaseKey(code);
    this.setModifiers(chord.slice(0, -1));
    this.#keys.set(code, keysym);
    this.#sendKey(keysym, true);
  }

  releaseKey(code: string): void {
    const keysym = this.#keys.get(code);
    this.#keys.delete(code);
    if (keysym) this.#sendKey(keysym, false);
  }

  releaseKeys(): void {
    for (const code of this.#keys.keys()) this.releaseKey(code);
    this.setModifiers([]);
  }

  releaseAll(): void {
    if (this.#buttons) this.sendPointer(this.#point, 0);
    this.releaseKeys();
  }

  /** Presses and releases a key, which comes last, with the modifiers before it. */
  pressChord(chord: number[]): void {
    this.withModifiers(chord.slice(0, -1), () => this.#tap(chord.at(-1) ?? 0));
  }

  type(text: string): void {
    if (text) this.setModifiers([]);
    for (const keysym of keysymsOf(text)) this.#tap(keysym);
  }

  setClipboard(text: string): void {
    this.#send(provideText(text), true);
  }

  /**
   * Puts an image on the clipboard once it has been read, and presses the chord that pastes it. For
   * null it only presses the chord, and after a rejection it presses no more than the modifiers.
   */
  pasteImage(png: Promise<Uint8Array | null>, chord: number[]): void {
    const keysym = chord.at(-1) ?? 0;
    this.withModifiers(chord.slice(0, -1), () => {
      // A casual turn may time out during a slow upload, which releases the modifiers.
      const prelude = this.#prelude();
      const keys = [prelude, keyEvent(keysym, true), keyEvent(keysym, false)];
      this.onPressed();
      this.outbox.sendLater(
        png.then((bytes) => concat([...(bytes ? pasteImage(bytes) : []), ...keys])),
        prelude,
      );
    });
  }

  sendPointer(point: Point, buttons: number): void {
    const bytes = pointerEvent(point, buttons);
    const before = this.#buttons;
    this.#point = point;
    this.#buttons = buttons;
    if (buttons & ~before) this.onPressed();
    if (buttons === before) this.outbox.sendOnce(bytes);
    else this.#send(bytes, !!(buttons & ~before));
  }

  click(point: Point, button: number): void {
    const held = this.#buttons;
    this.sendPointer(point, held | button);
    this.sendPointer(point, held);
  }

  /** Turns the wheel at a pixel. Positive notches go right and down. */
  wheel(point: Point, notches: Point): void {
    for (let i = 0; i < Math.abs(notches.x); i++)
      this.click(point, notches.x > 0 ? WHEEL.right : WHEEL.left);
    for (let i = 0; i < Math.abs(notches.y); i++)
      this.click(point, notches.y > 0 ? WHEEL.down : WHEEL.up);
  }

  #tap(keysym: number): void {
    this.#sendKey(keysym, true);
    this.#sendKey(keysym, false);
  }

  #sendKey(keysym: number, down: boolean, isPress = down): void {
    if (down) this.onPressed();
    this.#send(Uint8Array.from(keyEvent(keysym, down)), isPress);
  }

  #send(bytes: Uint8Array, isPress: boolean): void {
    this.outbox.send({ bytes, isPress, prelude: this.#prelude() });
  }

  /** Presses the modifiers that are down. */
  #prelude(): Uint8Array {
    return Uint8Array.from(this.#modifiers.flatMap((each) => keyEvent(each, true)));
  }
}
