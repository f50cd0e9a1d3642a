/** The rows of a folder of the sandbox: a folder opens, and a file is fetched. */
import { type Entry, pathOf } from '../files/client';
import type { Folder } from '../files/folder';
import { isUnfinished, printable } from '../files/names';
import { describeEntry, describeFailure } from '../files/words';
import type { Notice } from './notice';
import { Rows } from './rows';
import { type ShadowTree, write } from './shadow-tree';

/** How many rows are shown at first, and how many more at each press of the button. */
const PAGE_ROWS = 100;

function fill(part: (name: string) => HTMLElement, entry: Entry): void {
  const [name, about] = [printable(entry.name), describeEntry(entry)];
  const kind = entry.type === 'file' && isUnfinished(entry.name) ? 'unfinished' : entry.type;
  part('row').dataset.kind = kind;
  part('row').ariaLabel = `${kind === 'dir' ? 'Open' : 'Fetch'} ${name}, ${about}`;
  (part('row') as HTMLButtonElement).disabled = kind === 'other';
  write(part('name'), name);
  write(part('about'), about);
}

function remarkOn({ listing, failure }: Folder): string {
  if (failure) return `This folder cannot be shown. ${describeFailure(failure)}`;
  if (!listing) return 'Loading…';
  if (listing.truncated) return 'This folder is too large to show whole.';
  return listing.entries.length
    ? ''
    : 'No files here yet. Send some, or download one in the sandbox.';
}

export class FolderList {
  readonly #rows: Rows<Entry>;
  #rowLimit = PAGE_ROWS;
  /** The path of the unfinished file that the person has been warned of. */
  #warnedOf = '';

  constructor(
    private readonly tree: ShadowTree,
    private readonly folder: Folder,
    private readonly notice: Notice,
    private readonly fetch: (entry: Entry) => void,
  ) {
    const template = tree.get('entry-row') as HTMLTemplateElement;
    this.#rows = new Rows(tree.get('entries'), template, pathOf, fill);
    this.#rows.onClick('row', (entry) => this.#choose(entry));
    tree.onClick('folder-up', () => folder.goUp());
    tree.onClick('more-entries', () => {
      this.#rowLimit += PAGE_ROWS;
      this.render();
    });
  }

  render(): void {
    const { listing, failure, path } = this.folder;
    const entries = listing?.entries ?? [];
    if (!listing && !failure) [this.#rowLimit, this.#warnedOf] = [PAGE_ROWS, ''];
    this.#rows.show(entries.slice(0, this.#rowLimit));
    this.tree.show('more-entries', entries.length > this.#rowLimit);
    this.tree.show('folder-up', !!path);
    this.tree.write('folder-path', printable(listing?.path ?? ''));
    this.tree.write('folder-remark', remarkOn(this.folder));
  }

  #choose(entry: Entry): void {
    if (entry.type === 'dir') return this.folder.enter(entry);
    if (!isUnfinished(entry.name) || this.#warnedOf === pathOf(entry)) return this.fetch(entry);
    this.#warnedOf = pathOf(entry);
    this.notice.show(
      'The sandbox is still downloading this. Wait, or press again to fetch it as it is.',
    );
  }
}
