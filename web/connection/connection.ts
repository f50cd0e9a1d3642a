/** What the view knows of the stream behind one link, and what the person may do there now. */
import type { Control } from '../porthole-view';
import type { Counters, StreamState, Welcome } from '../state/messages';
import { CONNECTING, type Status, closedStatus, isFinal, openStatus } from '../state/status';
import type { Link } from '../state/types';
import { RfbClient } from './rfb-client';
import { Session } from './session';

export interface ConnectionListener {
  onChange(): void;
  /** With none when the last picture must go too. */
  onPicture(canvas?: HTMLCanvasElement): void;
  onCopied(text: string): void;
  onCounters(counters: Counters, roundTripMs: number): void;
}

export class Connection {
  readonly session: Session;
  welcome?: Welcome;
  /** Only while it is ready for input. */
  rfb?: RfbClient;
  #state?: StreamState;
  #whileClosed = CONNECTING;

  constructor(
    readonly link: Link,
    listener: ConnectionListener,
  ) {
    this.session = new Session(link, {
      onWelcome: (welcome, socket) => {
        this.welcome = welcome;
        const onReady = (): void => {
          this.rfb = rfb;
          listener.onPicture(rfb.canvas);
          listener.onChange();
        };
        const rfb = new RfbClient(socket, onReady, (text) => listener.onCopied(text));
      },
      onState: (state) => {
        this.#state = state;
        listener.onChange();
      },
      onCounters: (counters, roundTripMs) => listener.onCounters(counters, roundTripMs),
      onClosed: (code) => {
        this.rfb = this.#state = undefined;
        this.#whileClosed = closedStatus(code, navigator.onLine);
        if (isFinal(code)) listener.onPicture();
        listener.onChange();
      },
    });
  }

  get stream(): StreamState | undefined {
    return this.rfb && this.#state;
  }

  get control(): Control | null {
    return this.stream?.control ?? null;
  }

  get status(): Status {
    return this.stream ? openStatus(this.stream) : this.#whileClosed;
  }
}
