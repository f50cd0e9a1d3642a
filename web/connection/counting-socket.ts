/**
 * A WebSocket as noVNC sees it, which counts the bytes that are sent through it. noVNC accepts any
 * object with these members in place of a socket.
 */
import type { RawChannel } from '@novnc/novnc';

export class CountingSocket implements RawChannel {
  onopen: RawChannel['onopen'] = null;
  onmessage: RawChannel['onmessage'] = null;
  onerror: RawChannel['onerror'] = null;
  onclose: RawChannel['onclose'] = null;
  #bytesSent = 0;

  constructor(private readonly socket: WebSocket) {
    socket.addEventListener('open', (event) => this.onopen?.(event));
    socket.addEventListener('message', (event) => this.onmessage?.(event));
    socket.addEventListener('error', (event) => this.onerror?.(event));
    socket.addEventListener('close', (event) => this.onclose?.(event));
  }

  get bytesSent(): number {
    return this.#bytesSent;
  }

  get binaryType(): BinaryType {
    return this.socket.binaryType;
  }
  set binaryType(type) {
    this.socket.binaryType = type;
  }

  get protocol(): string {
    return this.socket.protocol;
  }

  get readyState(): number {
    return this.socket.readyState;
  }

  /** Counts the bytes and sends them. They are dropped if the socket is not open. */
  send(bytes: Uint8Array): void {
    this.#bytesSent += bytes.length;
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(bytes);
  }

  close(): void {
    this.socket.close();
  }
}
