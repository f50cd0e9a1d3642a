/** The connection: the channel that shows the key, the RFB socket, and coming back. */
import type {
  Counters,
  GatewayMessage,
  PageMessage,
  StreamState,
  Welcome,
} from '../state/messages';
import { isFinal } from '../state/status';
import type { Link } from '../state/types';
import { ResumeToken } from './resume-token';

export interface SessionListener {
  onWelcome(welcome: Welcome, rfbSocket: WebSocket): void;
  onState(state: StreamState): void;
  onCounters(counters: Counters, roundTripMs: number): void;
  onClosed(code: number): void;
}

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;
/** A browser can take minutes to notice that the network has gone, so the gateway is asked. */
const PROBE_INTERVAL_MS = 5000;
const ANSWER_TIMEOUT_MS = 8000;
const NO_CLOSE_FRAME = 1006;

export class Session {
  readonly #resume: ResumeToken;
  readonly #open = new AbortController();
  #sockets: WebSocket[] = [];
  #channel?: WebSocket;
  #retryMs = FIRST_RETRY_MS;
  #isRetrying = false;
  #probedAt?: number;
  #probeIntervalMs = PROBE_INTERVAL_MS;
  /** For whichever comes next: the retry, the probe, or giving up on an answer. */
  #timer?: number;

  constructor(
    private readonly link: Link,
    private readonly listener: SessionListener,
  ) {
    this.#resume = new ResumeToken(link);
    this.#connect(); // first, since a browser that refuses the URL throws
    const { signal } = this.#open;
    document.addEventListener('visibilitychange', () => this.#onVisibility(), { signal });
    addEventListener('online', () => this.#hurry(), { signal });
    addEventListener('pagehide', () => this.#resume.save(), { signal });
    this.#resume.restore();
  }

  close(): void {
    this.#open.abort();
    this.#hangUp();
    this.#resume.save();
  }

  send(message: PageMessage): void {
    this.#channel?.send(JSON.stringify(message));
  }

  /** Has the counters come every second. */
  watchCounters(isOn: boolean): void {
    this.#probeIntervalMs = isOn ? 1000 : PROBE_INTERVAL_MS;
    if (isOn) this.#probe();
  }

  #after(delayMs: number, act: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(act, delayMs);
  }

  #connect(): void {
    this.#isRetrying = false;
    const channel = this.#openSocket('channel');
    this.#after(ANSWER_TIMEOUT_MS, () => this.#onClosed(NO_CLOSE_FRAME));
    channel.addEventListener('open', () => {
      channel.send(JSON.stringify({ key: this.link.key, resume: this.#resume.value }));
    });
    channel.addEventListener('message', ({ data }) => {
      if (this.#sockets.includes(channel))
        this.#receive(channel, JSON.parse(data as string) as GatewayMessage);
    });
  }

  #openSocket(path: string): WebSocket {
    const socket = new WebSocket(new URL(path, this.link.base).href.replace('http', 'ws'));
    socket.addEventListener('close', ({ code }) => {
      if (this.#sockets.includes(socket)) this.#onClosed(code);
    });
    this.#sockets.push(socket);
    return socket;
  }

  #receive(channel: WebSocket, message: GatewayMessage): void {
    switch (message.type) {
      case 'welcome':
        this.#channel = channel;
        this.#onWelcome(message);
        break;
      case 'state':
        this.listener.onState(message);
        break;
      case 'stats':
        this.listener.onCounters(message, performance.now() - (this.#probedAt ?? 0));
        this.#probedAt = undefined;
        this.#after(this.#probeIntervalMs, () => this.#probe());
    }
  }

  #onWelcome(welcome: Welcome): void {
    this.#resume.value = welcome.resume;
    this.#after(this.#probeIntervalMs, () => this.#probe());
    this.#onVisibility();
    const socket = this.#openSocket(`websockify?ticket=${welcome.ticket}`);
    socket.addEventListener('open', () => (this.#retryMs = FIRST_RETRY_MS));
    this.listener.onWelcome(welcome, socket);
  }

  #probe(): void {
    if (!this.#channel || this.#probedAt !== undefined) return;
    this.#probedAt = performance.now();
    this.send({ type: 'stats' });
    this.#after(ANSWER_TIMEOUT_MS, () => this.#onClosed(NO_CLOSE_FRAME));
  }

  /** A phone may discard a hidden tab without another word, so the token is put away now. */
  #onVisibility(): void {
    this.send({ type: 'visibility', hidden: document.hidden });
    if (document.hidden) {
      this.#resume.save();
    } else {
      this.#resume.restore();
      this.#hurry();
    }
  }

  #hurry(): void {
    if (this.#isRetrying) this.#connect();
    else this.#probe();
  }

  #hangUp(): void {
    clearTimeout(this.#timer);
    this.#channel = this.#probedAt = undefined;
    for (const socket of this.#sockets.splice(0)) socket.close();
  }

  #onClosed(code: number): void {
    this.#hangUp();
    this.#isRetrying = !isFinal(code);
    if (this.#isRetrying) {
      // Spread out, since a whole crowd may have been dropped at once.
      this.#after(this.#retryMs * (1 + Math.random() / 2), () => this.#connect());
      this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    }
    this.listener.onClosed(code);
  }
}
