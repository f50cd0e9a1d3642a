/** The tray for files: it connects the picker, drops and the two lists, and follows the turn. */
import type { Connection } from '../connection/connection';
import { type Entry, FileClient, FileError, pathOf } from '../files/client';
import { download } from '../files/download';
import { Folder } from '../files/folder';
import { printable } from '../files/names';
import { type Job, type Transfer, Transfers } from '../files/transfers';
import { upload } from '../files/upload';
import { describeTransfer } from '../files/words';
import type { InputAccess } from '../input/input-access';
import { allowsFiles, controlOf, filesRefusal, mayMoveFiles } from '../state/selectors';
import { type Offer, watchDrops } from './file-drop';
import { FilesNote } from './files-note';
import type { Focus } from './focus';
import { FolderList } from './folder-list';
import type { Notice } from './notice';
import { refusalError } from './refusal';
import type { ShadowTree } from './shadow-tree';
import { SlipGuard } from './slip-guard';
import { TransferList } from './transfer-list';
import type { Trays } from './trays';

export class FilesTray {
  readonly #client: FileClient;
  readonly #folder: Folder;
  readonly #transfers = new Transfers({
    onChange: () => this.#render(),
    onEnd: (transfer) => this.#onEnd(transfer),
  });
  readonly #folderList: FolderList;
  readonly #transferList: TransferList;
  readonly #note: FilesNote;
  #isOpen = false;
  #isAllowed = false;

  constructor(
    host: HTMLElement,
    private readonly tree: ShadowTree,
    private readonly connection: Connection,
    access: InputAccess,
    private readonly focus: Focus,
    private readonly notice: Notice,
    private readonly trays: Trays,
  ) {
    this.#client = new FileClient(connection);
    this.#folder = new Folder(this.#client, () => this.#render());
    this.#folderList = new FolderList(tree, this.#folder, notice, (entry) => this.#fetch(entry));
    this.#transferList = new TransferList(tree, this.#transfers, (path) => {
      access.inputOrExplain()?.type(path);
      focus.takeKeyboard();
      notice.show('The path is typed. Now press Open in the sandbox’s file dialog.');
    });
    this.#note = new FilesNote(tree, this.#transfers, () => this.#render());
    watchDrops(host, tree, {
      invitation: () =>
        allowsFiles(connection.state)
          ? (filesRefusal(connection.state) ?? 'Drop files to send them to the sandbox')
          : '',
      onDrop: (offers) => this.#send(offers),
    });
    this.#wireButtons();
    this.#wirePicker();
    for (const type of ['pointermove', 'pointerdown', 'keydown'])
      tree.get('frame').addEventListener(type, () => this.#folder.onActivity(), { capture: true });
  }

  /** Whether a file is moving, or waits to. */
  get isBusy(): boolean {
    return this.#transfers.pending.length > 0;
  }

  /** Opens the tray, and moves the focus into it. Throws if files may not be moved now. */
  show(): void {
    const refusal = filesRefusal(this.connection.state);
    if (refusal) throw refusalError(refusal);
    this.#open();
    this.tree.get('pick-files').focus();
  }

  /** Shows the transfers, and resolves once they have ended. Rejects if the turn should go on. */
  untilMoved(): Promise<void> {
    const moved = this.#note.untilMoved();
    this.#open();
    return moved;
  }

  /** Follows the state. With the turn go its transfers, and every name that it has shown. */
  update(): void {
    const { state } = this.connection;
    const wasAllowed = this.#isAllowed;
    this.#isAllowed = !filesRefusal(state);
    if (wasAllowed !== this.#isAllowed) this.#forget();
    this.#transfers.setPaused(!mayMoveFiles(state));
    this.#folder.setWatched(this.#isOpen && mayMoveFiles(state));
  }

  #forget(): void {
    this.#isOpen = false;
    this.#note.reportLoss(this.#transfers.clear());
    this.tree.write('files-status', '');
    this.#folder.reset();
  }

  #wireButtons(): void {
    const { tree } = this;
    const guard = new SlipGuard(tree);
    guard.onClick('close-files', () => this.#close());
    guard.onClick('open-files', () => {
      if (tree.get('files').offsetParent) this.#close();
      else if (tree.focused === tree.get('open-files')) this.show();
      else this.#openForPointer();
    });
    // A click leaves the keyboard with the picture.
    for (const id of ['open-files', 'files', 'files-note'])
      tree.get(id).addEventListener('mousedown', (event) => event.preventDefault());
    // The second click of a double click would land on whatever the first has brought up.
    const ignoreRepeat = (event: MouseEvent): void => {
      if (event.detail > 1) event.stopPropagation();
    };
    for (const id of ['files', 'files-note'])
      tree.get(id).addEventListener('click', ignoreRepeat, { capture: true });
    tree.get('files').addEventListener('keydown', (event) => {
      if (event.key !== 'Escape') return;
      event.preventDefault(); // or it would close the page's dialog too
      event.stopPropagation();
      this.#close();
    });
  }

  #wirePicker(): void {
    const picker = this.tree.get('picker') as HTMLInputElement;
    this.tree.onClick('pick-files', () => picker.click());
    picker.addEventListener('change', () => {
      const offers = Array.from(picker.files ?? [], (file) => ({ file, isFolder: false }));
      picker.value = ''; // so that no name stays in it, and the same file can be picked again
      this.#send(offers);
    });
  }

  /**
   * Opens the tray in place of any other, and holds a casual turn. That would lapse while the person
   * picks a file, and a phone may drop the connection while its picker is up.
   */
  #open(): void {
    this.trays.open();
    this.#isOpen = true;
    this.#render();
    this.update();
    const control = controlOf(this.connection.state);
    if (control?.turn === 'casual')
      this.connection.dispatch({ type: 'take-over', private: control.private });
  }

  #openForPointer(): void {
    this.#open();
    this.focus.takeKeyboard();
  }

  #close(): void {
    this.#isOpen = false;
    this.focus.takeKeyboard();
    this.#folder.reset();
  }

  #send(offers: Offer[]): void {
    const refusal = filesRefusal(this.connection.state);
    if (refusal) return this.notice.show(`Nothing was sent. ${refusal}`);
    if (!offers.length) return;
    const folder = this.#folder.path;
    const jobs = offers.map(({ file, isFolder }): Job => ({
      direction: 'up',
      name: file.name,
      size: file.size,
      key: JSON.stringify([folder, file.name, file.size, file.lastModified]),
      run: (watch) =>
        isFolder
          ? Promise.reject(new FileError('is_folder'))
          : upload(this.#client, folder, file, watch),
    }));
    this.#openForPointer();
    this.#add(jobs);
  }

  #fetch(entry: Entry): void {
    const { name, size } = entry;
    const run: Job['run'] = (watch) => download(this.#client, entry, watch);
    this.#add([{ direction: 'down', name, size, key: pathOf(entry), run }]);
  }

  #add(jobs: Job[]): void {
    this.#transfers.add(jobs);
    this.tree.get('transfers').scrollTop = 0;
  }

  #onEnd(transfer: Transfer): void {
    const news = `${printable(transfer.name)}: ${describeTransfer(transfer)}`;
    if (this.tree.get('files').offsetParent) this.tree.write('files-status', news);
    else this.notice.show(news);
    this.#note.onEnd(transfer);
    if (transfer.phase === 'failed') this.#isOpen = true;
    this.update();
    if (transfer.direction === 'up') this.#folder.refresh();
  }

  #render(): void {
    const { tree } = this;
    const { focused } = tree;
    const wasInTray = tree.get('files').contains(focused);
    this.focus.keepDuring(() => {
      tree.show('open-files', this.#isAllowed);
      tree.get('open-files').ariaExpanded = String(this.#isOpen);
      tree.show('files', this.#isOpen);
      this.#transferList.render();
      this.#folderList.render();
      this.#note.update();
      // A row that has moved has lost the focus, and one that has gone passes it to the tray.
      if (wasInTray && this.#isOpen) {
        const heir = focused?.getClientRects().length ? focused : tree.get('files');
        (heir as HTMLElement).focus({ preventScroll: true });
      }
    });
  }
}
