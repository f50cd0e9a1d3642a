/** The rows of the files that move or have moved, with their progress and their buttons. */
import { printable } from '../files/names';
import { type Transfer, type Transfers, isPending } from '../files/transfers';
import { describeTransfer } from '../files/words';
import { Rows } from './rows';
import { type ShadowTree, write } from './shadow-tree';

/** Where an upload has landed, if keys can spell that. A line break in it would press Enter. */
function pathToType({ direction, entry }: Transfer): string {
  const path = direction === 'up' && entry && !entry.path_hex ? entry.path : '';
  return printable(path) === path ? path : '';
}

function fill(part: (name: string) => HTMLElement, transfer: Transfer): void {
  const { phase, direction, moved, size } = transfer;
  const name = printable(transfer.entry?.name ?? transfer.name);
  Object.assign(part('row').dataset, { phase, direction });
  write(part('name'), name);
  write(part('about'), describeTransfer(transfer));
  const progress = part('progress') as HTMLProgressElement;
  progress.hidden = phase !== 'moving';
  progress.value = size ? moved / size : 0;
  progress.ariaLabel = name;
  const mayRetry =
    phase === 'cancelled' || (phase === 'failed' && transfer.failure !== 'is_folder');
  part('retry').hidden = !mayRetry;
  part('retry').ariaLabel = `Try again: ${name}`;
  part('type').hidden = !pathToType(transfer);
  part('type').ariaLabel = `Type path: ${name}`;
  part('end').title = isPending(transfer) ? 'Cancel' : 'Dismiss';
  part('end').ariaLabel = `${part('end').title}: ${name}`;
}

export class TransferList {
  readonly #rows: Rows<Transfer>;

  constructor(
    private readonly tree: ShadowTree,
    private readonly transfers: Transfers,
    type: (text: string) => void,
  ) {
    const template = tree.get('transfer-row') as HTMLTemplateElement;
    const rows = (this.#rows = new Rows(tree.get('transfers'), template, (each) => each, fill));
    rows.onClick('retry', (transfer) => transfers.retry(transfer));
    rows.onClick('type', (transfer) => type(pathToType(transfer)));
    rows.onClick('end', (transfer) =>
      isPending(transfer) ? transfers.cancel([transfer]) : transfers.remove(transfer),
    );
    tree.onClick('cancel-files', () => transfers.cancel(transfers.pending));
  }

  render(): void {
    const { length } = this.transfers.pending;
    this.#rows.show(this.transfers.all);
    this.tree.show('cancel-files', length > 1);
    this.tree.write('cancel-files', `Cancel all (${length})`);
    this.tree.get('open-files').classList.toggle('busy', length > 0);
  }
}
