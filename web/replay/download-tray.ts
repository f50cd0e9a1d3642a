/** The tray that offers the downloads, and shows how far one has got. */
import { save } from '../files/save';
import type { ShadowTree } from '../view/shadow-tree';
import { fetchArchive, fetchFile } from './download';
import { ReplayError } from './errors';
import type { Recording } from './recording';
import type { FileName } from './source';

const CHOICES = {
  'save-all': null,
  'save-video': 'video.mp4',
  'save-timeline': 'timeline.jsonl',
} as const;

export class DownloadTray {
  #download?: AbortController;

  constructor(
    private readonly tree: ShadowTree,
    private readonly recording: () => Recording | undefined,
  ) {
    tree.onClick('download', () => this.#setOpen(tree.get('downloads').hidden));
    tree.onClick('cancel', () => this.#download?.abort());
    for (const [id, name] of Object.entries(CHOICES))
      tree.onClick(id, () => void this.#start(name));
    tree.get('frame').addEventListener('keydown', ({ key }) => {
      if (key !== 'Escape' || tree.get('downloads').hidden) return;
      this.#setOpen(false);
      tree.get('download').focus();
    });
  }

  /** Cancels any download, and closes the tray. */
  reset(): void {
    this.#download?.abort();
    this.#setOpen(false);
    this.tree.write('download-note', '');
  }

  #setOpen(isOpen: boolean): void {
    this.tree.show('downloads', isOpen);
    this.tree.get('download').ariaExpanded = String(isOpen);
    if (isOpen) this.tree.get(this.#download ? 'cancel' : 'save-all').focus();
  }

  #showBusy(isBusy: boolean): void {
    const hadFocus = this.tree.get('downloads').contains(this.tree.focused);
    this.tree.show('choices', !isBusy);
    this.tree.show('transfer', isBusy);
    if (hadFocus) this.tree.get(isBusy ? 'cancel' : 'save-all').focus();
  }

  /** Saves that file, or the archive for null. */
  async #start(name: FileName | null): Promise<void> {
    const recording = this.recording();
    if (!recording || this.#download) return;
    const { source, timeline } = recording;
    const { signal } = (this.#download = new AbortController());
    const progress = this.tree.get('progress') as HTMLProgressElement;
    const watch = { signal, onProgress: (share: number) => (progress.value = share) };
    progress.removeAttribute('value');
    this.tree.write('download-note', '');
    this.#showBusy(true);
    try {
      const content = await (name ? fetchFile(source, name, watch) : fetchArchive(source, watch));
      signal.throwIfAborted();
      const id = timeline.head?.id.replace(/[^\w-]/g, '').slice(0, 64);
      save(name ?? `recording${id ? `-${id}` : ''}.zip`, content);
    } catch (error) {
      const why = error instanceof ReplayError ? error.message : 'The download failed. Try again.';
      if (!signal.aborted) this.tree.write('download-note', why);
    }
    this.#download = undefined;
    this.#showBusy(false);
  }
}
