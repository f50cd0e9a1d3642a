/** The short message over the picture, which goes away by itself. */
import type { ShadowTree } from './shadow-tree';

const NOTICE_MS = 3000;

export class Notice {
  #timer?: number;

  constructor(private readonly tree: ShadowTree) {}

  show(text: string): void {
    this.tree.write('notice', text);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.tree.write('notice', ''), NOTICE_MS);
  }
}
