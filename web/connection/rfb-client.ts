/**
 * One RFB connection. noVNC decodes the picture and receives the clipboard. Its own mouse, touch and
 * keyboard handling is left unused: it cannot zoom, wait for a button, or take text from an IME.
 */
import { u16 } from './bytes';
import { CountingSocket } from './counting-socket';
import type { ImageListener } from './image-messages';
import { SteadyRfb } from './steady-rfb';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

const SET_DESKTOP_SIZE = 251;

export interface RfbListener extends ImageListener {
  /** The handshake is complete, and input may be sent. */
  onReady(): void;
  /** This canvas is the one to show from now on. */
  onPicture(canvas: HTMLCanvasElement): void;
  /** Text was copied in the sandbox. */
  onCopied(text: string): void;
  /** How many pixels of the device one pixel takes, for a picture of this size. */
  scaleFor(size: Size): number;
}

function copyOf(canvas: HTMLCanvasElement): HTMLCanvasElement {
  const copy = canvas.cloneNode() as HTMLCanvasElement;
  copy.getContext('2d')?.drawImage(canvas, 0, 0);
  return copy;
}

export class RfbClient {
  readonly canvas: HTMLCanvasElement;
  readonly socket: CountingSocket;
  readonly #noVnc: SteadyRfb;

  constructor(socket: WebSocket, listener: RfbListener) {
    this.socket = new CountingSocket(socket);
    const holder = document.createElement('div');
    const noVnc = (this.#noVnc = new SteadyRfb(holder, this.socket, listener));
    noVnc.scaleFor = (width, height) => listener.scaleFor({ width, height });
    this.canvas = holder.querySelector('canvas') as HTMLCanvasElement;
    noVnc.addEventListener('clipboard', (event) => {
      listener.onCopied((event as CustomEvent<{ text: string }>).detail.text);
    });
    noVnc.addEventListener('connect', () => listener.onReady());
    noVnc.onResizing = () => listener.onPicture(copyOf(this.canvas));
    noVnc.onPainted = () => listener.onPicture(this.canvas);
  }

  /** Asks for smaller or exact pictures, if the scale now calls for that. */
  followScale(): void {
    this.#noVnc.followScale();
  }

  resize({ width, height }: Size): void {
    const size = [...u16(width), ...u16(height)];
    const screen = [0, 0, 0, 0, 0, 0, 0, 0, ...size, 0, 0, 0, 0]; // id, position, size, flags
    this.socket.send(Uint8Array.of(SET_DESKTOP_SIZE, 0, ...size, 1, 0, ...screen));
  }
}
