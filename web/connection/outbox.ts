/**
 * Gets each key, click and paste of a turn to the gateway once, though the connection may break.
 *
 * A broken connection takes seconds to show, and swallows what is sent meanwhile. So messages are
 * kept for a while. The next `welcome` says how far the gateway got, and the rest is sent again.
 *
 * A pasted image takes a moment to read. It keeps its place, and whatever follows waits for it.
 */
import type { Progress } from '../state/messages';

/** Input that is older is not sent again, since the screen that it was meant for may have gone. */
const MAX_AGE_MS = 60_000;
/** What was sent this soon before a break may be lost. The view's probe notices one within 13 s. */
const DOUBT_MS = 15_000;

export interface Wire {
  readonly bytesSent: number;
  send(bytes: Uint8Array): void;
}

export interface Message {
  bytes: Uint8Array;
  /** Whether losing it would lose something that the person has done. */
  isPress: boolean;
  /** Presses the modifiers that it relies on, which the gateway releases at a break. */
  prelude: Uint8Array;
}

interface Entry extends Message {
  madeAt: number;
  /** Where it ends among the bytes of the connection that it was sent on. */
  end?: number;
}

/** A message that is still being made, or that waits behind one. */
interface Queued extends Entry {
  isReady: boolean;
}

/** What became of the input that a break caught. */
export type Delivery = 'whole' | 'doubtful' | 'lost';

export class Outbox {
  #entries: Entry[] = [];
  #queue: Queued[] = [];
  #onSent: (() => void)[] = [];
  #wire?: Wire;
  #connection?: number;
  #brokeAt = 0;
  #isInDoubt = false;

  constructor(private readonly now: () => number) {}

  /** Sends a message, or keeps it for the next connection. */
  send(message: Message): void {
    this.#queue.push({ ...message, madeAt: this.now(), isReady: true });
    this.#advance();
  }

  /** Sends a press whose bytes are still being made. If that fails, nothing takes their place. */
  sendLater(bytes: Promise<Uint8Array>, prelude: Uint8Array): void {
    const madeAt = this.now();
    const entry: Queued = {
      bytes: Uint8Array.of(),
      isPress: true,
      prelude,
      madeAt,
      isReady: false,
    };
    this.#queue.push(entry);
    void bytes
      .then((made) => (entry.bytes = made))
      .catch(() => (entry.isPress = false))
      .then(() => {
        entry.isReady = true;
        this.#advance();
      });
  }

  /** Sends what is neither worth sending again nor worth queueing, such as a motion. */
  sendOnce(bytes: Uint8Array): void {
    if (!this.#queue.length) this.#wire?.send(bytes);
  }

  /** Calls back once no message is still being made, unless the connection breaks first. */
  whenSent(callback: () => void): void {
    this.#onSent.push(callback);
    this.#advance();
  }

  onBreak(): void {
    if (this.#wire) this.#brokeAt = this.now();
    this.#wire = undefined;
    this.#onSent = [];
  }

  /** Drops what has arrived. A gateway that has been restarted cannot say what that is. */
  onWelcome(connection?: number, previous?: Progress | null): void {
    const received = previous?.connection === this.#connection ? previous?.received : undefined;
    this.#connection = connection;
    this.#isInDoubt ||=
      received === undefined &&
      this.#entries.some(
        (each) => each.end && each.isPress && this.#brokeAt - each.madeAt < DOUBT_MS,
      );
    this.#entries = this.#entries
      .filter(({ end }) => !end || end > (received ?? Infinity))
      .map((entry) => ({ ...entry, end: undefined }));
  }

  /** Goes on with a new connection, and sends what waits if the turn is still the same. */
  resume(wire: Wire, isSameTurn: boolean): Delivery {
    const firstPress = [...this.#entries, ...this.#queue].find(({ isPress }) => isPress);
    const maySend = firstPress && isSameTurn && this.now() - firstPress.madeAt < MAX_AGE_MS;
    const isDoubtful = this.#isInDoubt && isSameTurn;
    this.#isInDoubt = false;
    this.#wire = wire;
    if (!maySend) this.clear();
    if (this.#entries[0]?.prelude.length) wire.send(this.#entries[0].prelude);
    for (const entry of this.#entries) this.#transmit(entry);
    return firstPress && !maySend ? 'lost' : isDoubtful ? 'doubtful' : 'whole';
  }

  /** Forgets every message. They may hold a password. */
  clear(): void {
    this.#entries = [];
    this.#queue = [];
    this.#onSent = [];
  }

  #advance(): void {
    const now = this.now();
    while (this.#wire && now - (this.#entries[0]?.madeAt ?? now) > MAX_AGE_MS)
      this.#entries.shift();
    const unready = this.#queue.findIndex(({ isReady }) => !isReady);
    for (const entry of this.#queue.splice(0, unready < 0 ? Infinity : unready)) {
      this.#entries.push(entry);
      this.#transmit(entry);
    }
    if (unready < 0) for (const callback of this.#onSent.splice(0)) callback();
  }

  #transmit(entry: Entry): void {
    if (entry.bytes.length) this.#wire?.send(entry.bytes);
    entry.end = this.#wire?.bytesSent;
  }
}
