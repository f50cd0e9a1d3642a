/** The uploads and downloads of one turn. One file moves in each direction, and the others wait. */
import { type Entry, type Watch, codeOf } from './client';

export type Direction = 'up' | 'down';

export interface Job {
  readonly direction: Direction;
  readonly name: string;
  size: number;
  /** Jobs with the same key move the same file. */
  readonly key?: string;
  readonly run: (watch: Watch) => Promise<Entry>;
}

export interface Transfer extends Job {
  phase: 'waiting' | 'moving' | 'done' | 'failed' | 'cancelled';
  moved: number;
  /** The file in the sandbox, once the phase is `done`. */
  entry?: Entry;
  /** A FileError's code, while the phase is `failed`. */
  failure?: string;
}

export interface TransfersListener {
  onChange(): void;
  /** This one is done, or has failed. `onChange` follows. */
  onEnd(transfer: Transfer): void;
}

export const isPending = ({ phase }: Transfer): boolean =>
  phase === 'waiting' || phase === 'moving';

export class Transfers {
  #all: Transfer[] = [];
  readonly #running = new Map<Transfer, AbortController>();
  #isPaused = true;

  constructor(private readonly listener: TransfersListener) {}

  /** The latest that were added come first. */
  get all(): readonly Transfer[] {
    return this.#all;
  }

  get pending(): Transfer[] {
    return this.#all.filter(isPending);
  }

  /** While paused, no transfer begins. Those that are under way go on. */
  setPaused(isPaused: boolean): void {
    if (isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    this.#advance();
  }

  /** Leaves out a file that is on its way already, and replaces an earlier attempt at one. */
  add(jobs: Job[]): void {
    const busy = new Set(this.pending.map(({ key }) => key));
    const fresh = jobs.filter(({ key }) => !key || !busy.has(key));
    const keys = new Set(fresh.map(({ key }) => key));
    this.#all = [
      ...fresh.map((job): Transfer => ({ ...job, phase: 'waiting', moved: 0 })),
      ...this.#all.filter(({ key, phase }) => !key || !keys.has(key) || phase === 'done'),
    ];
    this.#advance();
  }

  cancel(transfers: Transfer[]): void {
    for (const transfer of transfers.filter(isPending)) this.#stop(transfer);
    this.#advance();
  }

  retry(transfer: Transfer): void {
    if (transfer.phase !== 'failed' && transfer.phase !== 'cancelled') return;
    Object.assign(transfer, { phase: 'waiting', moved: 0, failure: undefined });
    this.#advance();
  }

  remove(transfer: Transfer): void {
    this.#stop(transfer);
    this.#all = this.#all.filter((each) => each !== transfer);
    this.#advance();
  }

  /** Stops and forgets them all. Returns the direction of each that was pending or had failed. */
  clear(): Direction[] {
    const lost = this.#all.filter((each) => isPending(each) || each.phase === 'failed');
    for (const transfer of this.#all.splice(0)) this.#stop(transfer);
    this.#advance();
    return lost.map(({ direction }) => direction);
  }

  #stop(transfer: Transfer): void {
    transfer.phase = 'cancelled';
    this.#running.get(transfer)?.abort();
    this.#running.delete(transfer);
  }

  #advance(): void {
    for (const direction of this.#isPaused ? [] : ['up', 'down']) {
      const queue = this.pending.filter((each) => each.direction === direction);
      if (queue[0] && !queue.some((each) => this.#running.has(each))) void this.#run(queue[0]);
    }
    this.listener.onChange();
  }

  async #run(transfer: Transfer): Promise<void> {
    const controller = new AbortController();
    this.#running.set(transfer, controller);
    transfer.phase = 'moving';
    const onProgress = (moved: number, size: number): void => {
      Object.assign(transfer, { moved, size: size || transfer.size });
      this.listener.onChange();
    };
    const outcome = await transfer.run({ signal: controller.signal, onProgress }).then(
      (entry) => ({ phase: 'done', entry }),
      (error: unknown) => ({ phase: 'failed', failure: codeOf(error) }),
    );
    if (controller.signal.aborted) return;
    this.#running.delete(transfer);
    this.listener.onEnd(Object.assign(transfer, outcome));
    this.#advance();
  }
}
