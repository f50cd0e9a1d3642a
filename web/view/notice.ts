/** The short message over the picture, which goes away by itself. */
import type { ShadowTree } from './shadow-tree';

/** The time to notice a message, and to read each of its characters. */
const NOTICE_MS = 2000;
const CHARACTER_MS = 60;

export class Notice {
  #timer?: number;
  #subject = '';

  constructor(private readonly tree: ShadowTree) {}

  /** Takes the message away once what it was about has changed, such as who drives. */
  follow(subject: string): void {
    if (subject !== this.#subject) this.tree.write('notice', '');
    this.#subject = subject;
  }

  show(text: string): void {
    this.tree.write('notice', text);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(
      () => this.tree.write('notice', ''),
      NOTICE_MS + CHARACTER_MS * text.length,
    );
  }
}
