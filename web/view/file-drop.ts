/** Takes the files that are dropped on the view. The browser never opens one in place of the page. */
import type { ShadowTree } from './shadow-tree';

export interface Offer {
  file: File;
  isFolder: boolean;
}

export interface DropListener {
  /** What to show while files are held over the view. If it is empty, the host page sees them too. */
  invitation(): string;
  onDrop(offers: Offer[]): void;
}

function offersIn({ items }: DataTransfer): Offer[] {
  return Array.from(items).flatMap((item) => {
    const file = item.getAsFile();
    return file ? [{ file, isFolder: !!item.webkitGetAsEntry()?.isDirectory }] : [];
  });
}

export function watchDrops(host: HTMLElement, tree: ShadowTree, listener: DropListener): void {
  for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const) {
    host.addEventListener(type, (event) => {
      const { dataTransfer } = event;
      if (!dataTransfer?.types.includes('Files')) return;
      const invitation = listener.invitation();
      event.preventDefault();
      if (invitation) event.stopPropagation();
      dataTransfer.dropEffect = 'copy'; // with 'none' there would be no drop to explain
      tree.write('drop', type === 'dragenter' || type === 'dragover' ? invitation : '');
      if (type === 'drop') listener.onDrop(offersIn(dataTransfer));
    });
  }
}
