/**
 * One RFB connection. noVNC decodes the picture and receives the clipboard. Its own mouse, touch and
 * keyboard handling is left unused: it cannot zoom, wait for a button, or take text from an IME.
 */
import RFB from '@novnc/novnc';
import { CountingSocket } from './counting-socket';
import { provideText } from './cut-text';
import { keysymsOf } from './keysyms';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Bits of RFB's button mask. */
export const BUTTON = { left: 1, middle: 2, right: 4, back: 128 };
const WHEEL = { up: 8, down: 16, left: 32, right: 64 };

const POINTER_EVENT = 5;
const SET_DESKTOP_SIZE = 251;

const u16 = (value: number): number[] => [value >> 8, value & 255];

export interface RfbListener {
  /** The handshake is complete, and input may be sent. */
  onReady(): void;
  /** A key or button has gone down, which takes the turn if the agent has it. */
  onPressed(): void;
  /** Text was copied in the sandbox. */
  onCopied(text: string): void;
}

export class RfbClient {
  readonly canvas: HTMLCanvasElement;
  readonly #socket: CountingSocket;
  readonly #noVnc: RFB;

  constructor(
    socket: WebSocket,
    private readonly listener: RfbListener,
  ) {
    this.#socket = new CountingSocket(socket);
    const holder = document.createElement('div');
    this.#noVnc = new RFB(holder, this.#socket);
    this.canvas = holder.querySelector('canvas') as HTMLCanvasElement;
    this.#noVnc.addEventListener('clipboard', (event) => {
      listener.onCopied((event as CustomEvent<{ text: string }>).detail.text);
    });
    this.#noVnc.addEventListener('connect', () => listener.onReady());
  }

  /** The bytes sent so far. `done` and `decline` name this number, to take effect after that input. */
  get bytesSent(): number {
    return this.#socket.bytesSent;
  }

  sendKeys(keysyms: number[], down: boolean): void {
    if (down && keysyms.length > 0) this.listener.onPressed();
    for (const keysym of keysyms) this.#noVnc.sendKey(keysym, null, down);
  }

  /** Presses the keys in order, and releases them in reverse. */
  pressChord(keysyms: number[]): void {
    this.sendKeys(keysyms, true);
    this.sendKeys([...keysyms].reverse(), false);
  }

  type(text: string): void {
    for (const keysym of keysymsOf(text)) this.pressChord([keysym]);
  }

  setClipboard(text: string): void {
    this.#socket.send(provideText(text));
  }

  sendPointer({ x, y }: Point, buttons: number): void {
    if (buttons !== 0) this.listener.onPressed();
    this.#socket.send(Uint8Array.of(POINTER_EVENT, buttons, ...u16(x), ...u16(y)));
  }

  click(point: Point, button: number, held = 0): void {
    this.sendPointer(point, held | button);
    this.sendPointer(point, held);
  }

  /**
   * Turns the wheel at a pixel, with the `held` buttons down. Positive notches go right and down.
   */
  wheel(point: Point, notches: Point, held = 0): void {
    for (let i = 0; i < Math.abs(notches.x); i++)
      this.click(point, notches.x > 0 ? WHEEL.right : WHEEL.left, held);
    for (let i = 0; i < Math.abs(notches.y); i++)
      this.click(point, notches.y > 0 ? WHEEL.down : WHEEL.up, held);
  }

  resize({ width, height }: Size): void {
    const size = [...u16(width), ...u16(height)];
    const screen = [0, 0, 0, 0, 0, 0, 0, 0, ...size, 0, 0, 0, 0]; // id, position, size, flags
    this.#socket.send(Uint8Array.of(SET_DESKTOP_SIZE, 0, ...size, 1, 0, ...screen));
  }
}
