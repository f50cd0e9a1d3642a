/** The page's connection: the channel that shows the key, the RFB socket, and coming back. */

export interface StreamState {
  viewers: number;
  curtain: boolean;
  minimised?: boolean;
}

export interface SessionListener {
  /** A new RFB connection, to hand to noVNC. */
  onSocket(socket: WebSocket, role: string): void;
  onState(state: StreamState): void;
  onClosed(code: number, reason: string, willRetry: boolean): void;
}

type Message =
  | { type: 'welcome'; role: string; ticket: string; resume: string }
  | ({ type: 'state' } & StreamState);

/** Revoked, expired, stopped, window closed, removed, wrong key, and resumed elsewhere. */
const FINAL_CODES = [4001, 4002, 4003, 4004, 4007, 4008, 4009];
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;

export class Session {
  #sockets: WebSocket[] = [];
  #resume: string | null;
  #retryMs = FIRST_RETRY_MS;

  /** `base` is the page's own URL, so that a proxy's path prefix carries over. */
  constructor(
    private readonly base: string,
    private readonly key: string | null,
    private readonly listener: SessionListener,
  ) {
    this.#resume = this.#inStorage((name) => sessionStorage.getItem(name));
  }

  connect(): void {
    const channel = this.#open('channel');
    channel.addEventListener('open', () => {
      channel.send(JSON.stringify({ key: this.key, resume: this.#resume }));
    });
    channel.addEventListener('message', ({ data }) => {
      if (this.#sockets.includes(channel)) this.#receive(JSON.parse(data as string) as Message);
    });
  }

  /** The resume token outlives a reload there. A framed page may be denied the storage. */
  #inStorage<Result>(use: (name: string) => Result): Result | null {
    try {
      return use(`porthole ${new URL('.', this.base).pathname} ${this.key ?? ''}`);
    } catch {
      return null;
    }
  }

  #open(path: string): WebSocket {
    const url = new URL(path, this.base);
    url.protocol = url.protocol.replace('http', 'ws');
    const socket = new WebSocket(url);
    socket.addEventListener('close', ({ code, reason }) => {
      if (this.#sockets.includes(socket)) this.#onClosed(code, reason);
    });
    this.#sockets.push(socket);
    return socket;
  }

  #receive(message: Message): void {
    if (message.type === 'state') {
      this.listener.onState(message);
      return;
    }
    this.#resume = message.resume;
    this.#inStorage((name) => {
      sessionStorage.setItem(name, message.resume);
    });
    const socket = this.#open(`websockify?ticket=${message.ticket}`);
    socket.addEventListener('open', () => (this.#retryMs = FIRST_RETRY_MS));
    this.listener.onSocket(socket, message.role);
  }

  #onClosed(code: number, reason: string): void {
    for (const socket of this.#sockets.splice(0)) socket.close();
    const willRetry = !FINAL_CODES.includes(code);
    if (willRetry) {
      // Spread out, since a whole crowd may have been dropped at once.
      setTimeout(this.connect.bind(this), this.#retryMs * (1 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    }
    this.listener.onClosed(code, reason, willRetry);
  }
}
