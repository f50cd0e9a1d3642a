/** The two WebSockets of one attempt to connect: the page's channel, and the RFB socket. */
import type { GatewayMessage, PageMessage } from '../state/messages';
import type { Link, MachineEvent } from '../state/types';
import type { ImageListener } from './image-messages';
import type { ResumeToken } from './resume-token';
import type { RfbClient, Size } from './rfb-client';

/**
 * Loading noVNC awaits a test of the browser's video decoder. The element must not wait for that,
 * or the first keys after a reload would go to the page.
 */
const rfbModule = import('./rfb-client');

export interface SocketsListener extends ImageListener {
  onEvent(event: MachineEvent): void;
  onPicture(canvas: HTMLCanvasElement): void;
  onCopied(text: string): void;
  scaleFor(size: Size): number;
}

export class Sockets {
  #rfb?: RfbClient;
  readonly #channel: WebSocket;
  readonly #all: WebSocket[] = [];
  readonly #listeners = new AbortController();

  /** Opens the channel, and shows the key and the token on it. Throws if the browser forbids that. */
  constructor(
    private readonly link: Link,
    token: ResumeToken | undefined,
    private readonly listener: SocketsListener,
  ) {
    const channel = (this.#channel = this.#open('channel'));
    this.#listen(channel, 'open', () => {
      channel.send(JSON.stringify({ key: link.key, resume: token?.value }));
    });
    this.#listen(channel, 'message', ({ data }) => {
      listener.onEvent({ type: 'message', message: JSON.parse(data as string) as GatewayMessage });
    });
  }

  get rfb(): RfbClient | undefined {
    return this.#rfb;
  }

  async openRfb(ticket: string): Promise<void> {
    const { RfbClient } = await rfbModule;
    if (this.#listeners.signal.aborted) return;
    const { listener } = this;
    const socket = this.#open(`websockify?ticket=${ticket}`);
    this.#listen(socket, 'open', () => listener.onEvent({ type: 'rfb-opened' }));
    this.#rfb = new RfbClient(socket, {
      onReady: () => listener.onEvent({ type: 'rfb-ready' }),
      onPicture: (canvas) => {
        if (!this.#listeners.signal.aborted) listener.onPicture(canvas);
      },
      onCopied: (text) => listener.onCopied(text),
      onImagesCarried: () => listener.onImagesCarried(),
      onImageCopied: (png) => listener.onImageCopied(png),
      scaleFor: (size) => listener.scaleFor(size),
    });
  }

  send(message: PageMessage): void {
    this.#channel.send(JSON.stringify(message));
  }

  /** Closes both sockets. The listener is not told of that. */
  close(): void {
    this.#listeners.abort();
    for (const socket of this.#all) socket.close();
  }

  #open(path: string): WebSocket {
    const socket = new WebSocket(new URL(path, this.link.base).href.replace('http', 'ws'));
    this.#listen(socket, 'close', ({ code }) =>
      this.listener.onEvent({ type: 'socket-closed', code }),
    );
    this.#all.push(socket);
    return socket;
  }

  #listen<Type extends keyof WebSocketEventMap>(
    socket: WebSocket,
    type: Type,
    handle: (event: WebSocketEventMap[Type]) => void,
  ): void {
    socket.addEventListener(type, handle, { signal: this.#listeners.signal });
  }
}
