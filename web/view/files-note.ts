/** The bar that keeps a transfer from being lost in silence, when a turn ends or the page closes. */
import type { Direction, Transfer, Transfers } from '../files/transfers';
import { countFiles, describeLoss } from '../files/words';
import { refusalError } from './refusal';
import type { ShadowTree } from './shadow-tree';

export class FilesNote {
  /** The promises of `untilMoved` that are open. */
  readonly #waiters: { resolve: () => void; reject: (error: Error) => void }[] = [];
  #loss = '';
  readonly #onUnload = (event: Event): void => event.preventDefault();

  constructor(
    private readonly tree: ShadowTree,
    private readonly transfers: Transfers,
    onChange: () => void,
  ) {
    tree.onClick('answer-files-note', () => {
      this.#loss = '';
      this.#refuse('You are still driving.');
      onChange();
    });
  }

  /** Resolves once no transfer is pending. Rejects if one fails, or the person chooses to drive on. */
  untilMoved(): Promise<void> {
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  onEnd({ failure }: Transfer): void {
    if (failure && failure !== 'not_driving')
      this.#refuse('A file did not arrive, so you are still driving.');
  }

  /** Says how many transfers were broken off, until the person dismisses that or moves another file. */
  reportLoss(lost: Direction[]): void {
    this.#loss = describeLoss(lost) || this.#loss;
  }

  update(): void {
    const { length } = this.transfers.pending;
    if (length) {
      this.#loss = '';
      addEventListener('beforeunload', this.#onUnload);
    } else {
      removeEventListener('beforeunload', this.#onUnload);
      for (const { resolve } of this.#waiters.splice(0)) resolve();
    }
    const isWaiting = this.#waiters.length > 0;
    const text = isWaiting ? `Waiting for ${countFiles(length)}. Then your turn ends.` : this.#loss;
    this.tree.show('files-note', !!text);
    this.tree.write('files-note-text', text);
    this.tree.write('answer-files-note', isWaiting ? 'Keep driving' : 'Dismiss');
  }

  #refuse(cause: string): void {
    for (const { reject } of this.#waiters.splice(0)) reject(refusalError(cause));
  }
}
